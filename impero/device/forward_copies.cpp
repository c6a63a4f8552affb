// Reads through the small temporaries that only copy others.
#include <algorithm>
#include <ranges>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/device/forward_copies.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {
namespace {

/// The stores to an array in a block.
struct Writes {
  int count = 0;
  std::size_t end = 0;  ///< The place after the statement that holds the last.
};

gem::ExprMap<Writes> writes_in(const Block& block) {
  gem::ExprMap<Writes> writes;
  for (std::size_t place = 0; place < block.size(); ++place) {
    const std::span statement{&block[place], 1};
    for_each_statement(statement, [&](const Statement& each) {
      for (const Expr& target : effects_of(each).writes) {
        Writes& own = writes[gem::array_of(target)];
        own = {own.count + 1, place + 1};
      }
    });
  }
  return writes;
}

/// Whether the target's subscripts are distinct indices, and they are all of `inner` that the value
/// depends on.
bool defines_each_entry(const Store& store, const Indices& inner) {
  const std::span subscripts = gem::subscripts_of(store.target);
  const auto is_inner = [&](const Expr& subscript) {
    return subscript.op() == gem::Op::index && gem::intersects(subscript.free_indices(), inner);
  };
  const auto is_known = [&](const Index& index) {
    return store.target.depends_on(index) || !std::ranges::contains(inner, index);
  };
  return store.mode == Store::Mode::assign && std::ranges::all_of(subscripts, is_inner) &&
         store.target.free_indices().size() == subscripts.size() &&
         std::ranges::all_of(store.value.free_indices(), is_known);
}

Expr read_through(const Store& copy, const Expr& access) {
  gem::Substitution values;
  for (const auto& [own, given] :
       std::views::zip(gem::subscripts_of(copy.target), gem::subscripts_of(access))) {
    values.emplace_back(own.free_indices().front(), given);
  }
  return gem::substitute(copy.value, values);
}

bool is_small(const Expr& array) {
  return is_temporary(array) && gem::constant_size(array.shape());
}

/// Forwards the copies that `block` allocates, and then those of the blocks in it.
void forward_in(Block& block) {
  gem::ExprMap<Writes> writes = writes_in(block);
  gem::ExprSet allocated;
  gem::ExprMap<Store> copies;
  const auto forwarded = [&](const Expr& node) {
    const auto found = is_access(node) ? copies.find(gem::array_of(node)) : copies.end();
    return found == copies.end() ? node : read_through(found->second, node);
  };
  for (std::size_t place = 0; place < block.size(); ++place) {
    if (const auto* allocate = std::get_if<Allocate>(&block[place])) {
      allocated.insert(allocate->array);
    }
    Block own;
    own.push_back(std::move(block[place]));
    if (!copies.empty()) rewrite_in(own, forwarded);
    if (auto* loop = std::get_if<Loop>(&own.front())) forward_in(loop->body);
    const Indices inner = indices_in(own);
    for_each<Store>(own, [&](const Store& store) {
      const Expr& value = store.value;
      const Expr& entry = value.op() == gem::Op::negate ? value.operand(0) : value;
      if (!is_access(entry) || loads_of(store).size() != 1) return;
      const Expr& to = gem::array_of(store.target);
      const Expr& from = gem::array_of(entry);
      if (allocated.contains(to) && is_small(to) && is_small(from) && writes[to].count == 1 &&
          writes[from].end <= place && defines_each_entry(store, inner)) {
        copies.emplace(to, store);
      }
    });
    block[place] = std::move(own.front());
  }
}

}  // namespace

Kernel forward_copies(Kernel kernel) {
  forward_in(kernel.body);
  return kernel;
}

}  // namespace gemcut::impero
