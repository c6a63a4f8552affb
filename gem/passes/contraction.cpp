// A sum over indices, seen as a sum of products of factors.
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

// Opening shared nodes could take exponential time, so past these sizes a node stays closed.
constexpr std::size_t most_terms = 1024;
constexpr std::size_t most_factors = 16;

Monomial factors_of(const Expr& term, bool negative) {
  Monomial factors;
  for (Exprs stack{term}; !stack.empty();) {
    const Expr node = stack.back();
    stack.pop_back();
    if (node.op() == Op::negate) {
      negative = !negative;
      stack.push_back(node.operand(0));
    } else if (node.op() == Op::multiply && factors.size() + stack.size() < most_factors &&
               node.operand(0).free_indices() != node.operand(1).free_indices()) {
      stack.insert(stack.end(), node.operands().rbegin(), node.operands().rend());
    } else {
      factors.push_back(node);
    }
  }
  if (negative) factors.push_back(literal(-1.0, term.dtype()));
  return factors;
}

}  // namespace

std::optional<Contraction> contraction_of(const Expr& node) {
  // Moving a factor out of a sum that may be empty could turn its zero into a NaN.
  if (node.op() != Op::index_sum || !is_real(node.dtype()) ||
      !constant_size(extents_of(node.bound_indices()))) {
    return std::nullopt;
  }
  Contraction contraction{node.bound_indices(), {}, node.dtype()};
  for (std::vector stack{std::pair{node.operand(0), false}}; !stack.empty();) {
    const auto [term, negative] = stack.back();
    stack.pop_back();
    if (term.op() == Op::negate) {
      stack.emplace_back(term.operand(0), !negative);
    } else if (term.op() == Op::add && intersects(term.free_indices(), node.free_indices()) &&
               contraction.terms.size() + stack.size() < most_terms) {
      stack.emplace_back(term.operand(1), negative);
      stack.emplace_back(term.operand(0), negative);
    } else {
      contraction.terms.push_back(factors_of(term, negative));
    }
  }
  return contraction;
}

Indices free_indices_of(const Monomial& monomial) {
  Indices indices;
  for (const Expr& factor : monomial) indices = unite(indices, factor.free_indices());
  return indices;
}

Expr product_of(Monomial monomial, DType dtype) {
  std::ranges::sort(monomial, precedes);
  std::ranges::stable_sort(
      monomial, {}, [](const Expr& factor) { return expected_volume(factor.free_indices()); });
  Expr product = literal(1.0, dtype);
  for (const Expr& factor : monomial) product = product * factor;
  return product;
}

Expr to_expr(const Contraction& contraction) {
  Exprs products;
  for (const Monomial& term : contraction.terms) {
    products.push_back(product_of(term, contraction.dtype));
  }
  return index_sum(contraction.summed, sum_of(products, contraction.dtype));
}

}  // namespace gemcut::gem
