// Merges two nested loops that only ever step through memory together.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/loops/collapse.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

/// Whether a table has both indices, and so can be laid out anew without growing.
bool is_table_of_both(const Expr& access, const Index& i, const Index& j) {
  return access.depends_on(i) && access.depends_on(j) && gem::is_table(access) &&
         gem::plainly_injective(access, access.free_indices());
}

bool steps_together(const Expr& access, const Index& i, const Index& j) {
  return std::ranges::all_of(gem::subscripts_of(access), [&](const Expr& subscript) {
    const auto inner = gem::stride(subscript, j);
    return inner && gem::stride(subscript, i) == *inner * *j.extent().as_integer();
  });
}

/// Whether an access is reached entry by entry, whichever of the two loops is in the lanes.
bool is_scattered(const Expr& access, const Index& i, const Index& j) {
  const Expr offset = gem::flat_offset(access);
  return !gem::stride(offset, i) && !gem::stride(offset, j);
}

bool can_collapse(const Index& i, const Loop& inner) {
  const Index& j = inner.index;
  bool can = gem::constant_size({i.extent(), j.extent()}).value_or(gem::max_table_size) <
             gem::max_table_size;
  for_each<Loop>(inner.body, [&](const Loop& loop) {
    can = can && !gem::intersects(loop.index.extent().free_indices(), {i, j});
  });
  for_each<Store>(inner.body, [&](const Store& store) {
    const auto is_open = [](const Expr& node) { return !is_access(node); };
    for (const Expr& node : gem::post_order({store.target, store.value}, is_open)) {
      if (!can || (!node.depends_on(i) && !node.depends_on(j))) continue;
      can = is_access(node) ? is_table_of_both(node, i, j) || steps_together(node, i, j) ||
                                  (node == store.target && is_scattered(node, i, j))
                            : node.op() != Op::index;
    }
  });
  return can;
}

/// The quotient or the remainder of `both` by the extent of `inner`, as a look-up.
Expr digit(const Index& both, const Index& inner, bool quotient) {
  const std::int64_t base = *inner.extent().as_integer();
  std::vector<gem::Number> digits;
  for (std::int64_t k = 0; k < *both.extent().as_integer(); ++k) {
    digits.emplace_back(quotient ? k / base : k % base);
  }
  return gem::literal({both.extent()}, std::move(digits), gem::DType::int32)(both);
}

Loop collapsed(const Index& i, Loop inner) {
  const Index j = inner.index;
  const Index both{i.extent() * j.extent(), i.name() + j.name()};
  const auto merge = [&](const Expr& access) {
    if (!is_access(access)) return access;
    if (!is_table_of_both(access, i, j)) {
      if (access.op() != Op::indexed || steps_together(access, i, j)) {
        return gem::substitute(access, {{i, 0}, {j, both}});
      }
      return gem::substitute(access, {{i, digit(both, j, true)}, {j, digit(both, j, false)}});
    }
    Exprs axes = gem::with_last(gem::axes_of({access}), {i, j});
    const std::vector<double> entries = gem::tabulate(access, axes);
    axes.pop_back();
    axes.back() = both;
    return gem::make_table(axes, entries, access.dtype());
  };
  for_each<Store>(inner.body, [&](Store& store) {
    const Exprs merged =
        gem::rewrite({store.target, store.value}, merge, [](auto& e) { return !is_access(e); });
    store = {merged[0], merged[1], store.mode};
  });
  return {both, std::move(inner.body)};
}

void collapse(Block& block) {
  for (Statement& statement : block) {
    auto* outer = std::get_if<Loop>(&statement);
    if (outer == nullptr) continue;
    collapse(outer->body);
    auto* inner = sole_loop_in(*outer);
    if (inner != nullptr && can_collapse(outer->index, *inner)) {
      *outer = collapsed(outer->index, std::move(*inner));
    }
  }
}

}  // namespace

Kernel collapse_loops(Kernel kernel) {
  collapse(kernel.body);
  return kernel;
}

}  // namespace gemcut::impero
