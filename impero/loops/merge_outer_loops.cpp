// Merges a long loop with a short one inside it.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/loops/merge_outer_loops.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::impero {
namespace {

/// Whether the two indices are an access's first subscripts, over the whole of their axes, and are
/// in no other.
bool leads_with(const Expr& access, const Indices& both) {
  const Expr& array = gem::array_of(access);
  const auto subscripts = gem::subscripts_of(access);
  const auto has_either = [&](const Expr& e) { return gem::intersects(e.free_indices(), both); };
  return subscripts.size() >= 2 && subscripts[0] == both[0] && subscripts[1] == both[1] &&
         array.shape()[1] == both[1].extent() && array.op() == gem::Op::variable &&
         !is_temporary(array) && std::ranges::none_of(subscripts.subspan(2), has_either);
}

/// The arrays that lead with the two indices, unless `body` has another use for any of those.
std::optional<gem::ExprSet> arrays_along(const Indices& both, const Block& body) {
  bool fits = true;
  gem::ExprSet along;
  Exprs others;
  for_each<Loop>(body, [&](const Loop& loop) { fits = fits && !has_run_time_extent(loop); });
  for_each<Store>(body, [&](const Store& store) {
    const auto is_open = [&](const Expr& e) {
      return e.op() != gem::Op::indexed || !leads_with(e, both);
    };
    for (const Expr& node : gem::post_order({store.target, store.value}, is_open)) {
      if (!is_open(node)) {
        along.insert(gem::array_of(node));
      } else if (node.op() == gem::Op::indexed) {
        others.push_back(gem::array_of(node));
      }
      fits = fits && node != both[0] && node != both[1];
    }
  });
  fits = fits && std::ranges::none_of(others, [&](const Expr& a) { return along.contains(a); });
  return fits ? std::optional{along} : std::nullopt;
}

/// `users` counts the kernel's statements that use each array.
bool merge(Loop& outer, const gem::ExprMap<int>& users, Kernel& kernel) {
  Loop* inner = sole_loop_in(outer);
  if (inner == nullptr || !has_run_time_extent(outer) || has_run_time_extent(*inner)) return false;
  const auto along = arrays_along({outer.index, inner->index}, inner->body);
  const auto is_shared = [&](const Expr& a) { return users.contains(a) && users.at(a) > 1; };
  if (!along || std::ranges::any_of(*along, is_shared)) return false;

  const Index both{outer.index.extent() * inner->index.extent(),
                   outer.index.name() + inner->index.name()};
  gem::ExprMap<Expr> merged;
  for (Parameter& parameter : kernel.parameters) {
    Expr& array = parameter.variable;
    if (!along->contains(array)) continue;
    gem::Shape shape(array.shape().begin() + 1, array.shape().end());
    shape.front() = array.shape().front() * shape.front();
    array = merged.emplace(array, reshaped(array, shape)).first->second;
  }
  Block body = std::move(inner->body);
  map_accesses(body, [&](const Expr& access) {
    const auto found = merged.find(gem::array_of(access));
    if (found == merged.end()) return access;
    Exprs subscripts(access.operands().begin() + 2, access.operands().end());
    subscripts.front() = both;
    return gem::indexed(found->second, subscripts);
  });
  outer = {both, std::move(body)};
  return true;
}

}  // namespace

Kernel merge_outer_loops(Kernel kernel) {
  gem::ExprMap<int> users;
  for (const Statement& statement : kernel.body) {
    const auto* nest = std::get_if<Loop>(&statement);
    for (const Expr& array : arrays_used_in(nest != nullptr ? nest->body : Block{statement})) {
      ++users[array];
    }
  }
  for (Statement& statement : kernel.body) {
    auto* nest = std::get_if<Loop>(&statement);
    while (nest != nullptr && merge(*nest, users, kernel)) continue;
  }
  return kernel;
}

}  // namespace gemcut::impero
