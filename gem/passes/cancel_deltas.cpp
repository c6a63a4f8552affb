// Removes a sum whose terms each pick one value of its index.
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/cancel_deltas.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// The one value of `k` for which `factor` is 1, if it is 0 for all others.
std::optional<Expr> picked_by(const Expr& factor, const Index& k) {
  if (factor.op() == Op::delta) {
    const Expr& other = factor.operand(factor.operand(0) == k ? 1 : 0);
    if (!std::ranges::contains(factor.operands(), Expr{k}) || other.depends_on(k) ||
        !plainly_in_bounds({k.extent()}, Exprs{other})) {
      return std::nullopt;
    }
    return other;
  }
  const auto is_binary = [](const Number& entry) {
    return as_complex(entry) == 0.0 || as_complex(entry) == 1.0;
  };
  if (factor.op() != Op::indexed || factor.operand(0).op() != Op::literal ||
      factor.free_indices().size() != 2 ||
      !std::ranges::all_of(factor.operand(0).values(), is_binary) || !is_table(factor) ||
      axes_of({factor}).size() != 2) {
    return std::nullopt;
  }
  const Index other = without(factor.free_indices(), {k}).front();
  const std::vector<double> entries = tabulate(factor, {other, k});
  const auto length = *k.extent().as_integer();
  std::vector<Number> picks;
  bool is_identity = true;
  for (auto row = entries.begin(); row != entries.end(); row += length) {
    if (std::count(row, row + length, 1.0) != 1) return std::nullopt;
    const std::int64_t pick = std::find(row, row + length, 1.0) - row;
    is_identity = is_identity && pick == std::ssize(picks);
    picks.emplace_back(pick);
  }
  return is_identity ? Expr{other}
                     : cast(literal({other.extent()}, picks, DType::int32)(other), DType::int64);
}

/// Takes the deltas out of a term, and the indices that they fix out of `summed`.
Substitution take_deltas(Monomial& term, Indices& summed) {
  Substitution picks;
  std::erase_if(term, [&](const Expr& factor) {
    const Indices candidates = within(factor.free_indices(), summed);
    const bool is_taken =
        std::ranges::any_of(picks, [&](auto& pick) { return factor.depends_on(pick.first); });
    const auto pick =
        candidates.size() == 1 && !is_taken ? picked_by(factor, candidates.front()) : std::nullopt;
    if (!pick) return false;
    picks.emplace_back(candidates.front(), *pick);
    summed = without(summed, candidates);
    return true;
  });
  return picks;
}

Expr cancel(const Expr& node) {
  auto contraction = contraction_of(node);
  if (!contraction) return node;
  std::vector<std::pair<Indices, std::vector<Monomial>>> groups;  // By what is left to sum over.
  for (Monomial& term : contraction->terms) {
    Indices summed = contraction->summed;
    const Substitution picks = take_deltas(term, summed);
    for (Expr& factor : term) {
      // Other terms may need a computed factor at other places, so it is stored and not recomputed.
      const Indices& axes = factor.free_indices();
      const bool is_moved =
          std::ranges::any_of(picks, [&](auto& pick) { return factor.depends_on(pick.first); });
      if (!is_moved || factor.op() == Op::indexed || factor.op() == Op::delta) {
        factor = substitute(factor, picks);
        continue;
      }
      Exprs subscripts;
      for (const Index& axis : axes) subscripts.push_back(substitute(axis, picks));
      factor = indexed(component_tensor(axes, factor), subscripts);
    }
    find_or_add(groups, summed).push_back(term);
  }
  if (groups.size() == 1 && groups.front().first == contraction->summed) return node;
  Exprs sums;
  for (auto& [summed, terms] : groups) {
    sums.push_back(to_expr({summed, std::move(terms), node.dtype()}));
  }
  return sum_of(sums);
}

}  // namespace

Program cancel_deltas(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), cancel));
}

}  // namespace gemcut::gem
