// Small rewrites that trade a loop or a library call for a little arithmetic.
#include <cmath>

#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/simplify.hpp>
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
    terms.push_back(substitute(node.operand(0), at_point(bound, grid.point())));
  }
  return sum_of(terms, node.dtype());
}

Expr expand_if_power(const Expr& node) {
  constexpr double largest_exponent = 32;
  if (node.op() != Op::call || node.function() != Function::pow) return node;
  const auto number = node.operand(1).number();
  if (!number || as_complex(*number).imag() != 0) return node;
  const double exponent = as_double(*number);
  if (exponent != std::trunc(exponent) || std::abs(exponent) > largest_exponent) return node;
  const Expr one = literal(1.0, node.dtype());
  Expr product = one;
  Expr square = node.operand(0);
  for (auto n = static_cast<int>(std::abs(exponent)); n != 0; n /= 2, square = square * square) {
    if (n % 2 != 0) product = product * square;
  }
  return exponent < 0 ? one / product : product;
}

}  // namespace

Program unroll_short_sums(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), unroll_if_short));
}

Program expand_powers(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), expand_if_power));
}

}  // namespace gemcut::gem
