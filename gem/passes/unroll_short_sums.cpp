// Unrolls short sums.
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/unroll_short_sums.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

namespace {

Expr unroll_if_short(const Expr& node) {
  constexpr double most_terms = 12;
  constexpr std::uint32_t largest_term = 24;
  if (node.op() != Op::index_sum) return node;
  const Indices& bound = node.bound_indices();
  const double count = expected_volume(bound);
  const bool is_short = count <= most_terms && node.free_indices().empty() &&
                        node.operand(0).tree_size() <= largest_term;
  if (count > 1 && !is_short) return node;
  Exprs terms;
  for (Grid grid{*constant_extents(extents_of(bound))}; !grid.done(); grid.advance()) {
    terms.push_back(substitute(node.operand(0), matching(bound, grid.point())));
  }
  return sum_of(terms, node.dtype());
}

}  // namespace

Program unroll_short_sums(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), unroll_if_short));
}

}  // namespace gemcut::gem
