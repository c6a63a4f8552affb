// A sum over indices, seen as a sum of products of factors.
#include <gemcut/gem/contraction.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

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

double operation_count(const Expr& expr, const ExprSet& given) {
  const auto is_computed = [&](const Expr& node) {
    return !given.contains(node) && node.op() != Op::indexed;
  };
  const auto is_fused = [&](const Expr& term, const Indices& loops) {
    const Expr& magnitude = term.op() == Op::negate ? term.operand(0) : term;
    return is_computed(magnitude) &&
           (magnitude.op() == Op::multiply || magnitude.op() == Op::add) &&
           magnitude.free_indices().size() == loops.size();
  };
  double count = 0;
  for (const Expr& node : post_order({expr}, is_computed)) {
    if (!is_computed(node) || node.operands().empty() || node.op() == Op::negate) continue;
    const Indices loops = concatenate(node.free_indices(), node.bound_indices());
    const bool adds = node.op() == Op::add || node.op() == Op::index_sum;
    if (!adds ||
        !std::ranges::any_of(node.operands(), [&](auto& e) { return is_fused(e, loops); })) {
      count += expected_volume(loops);
    }
  }
  return count;
}

}  // namespace gemcut::gem
