// A sum over indices, seen as a sum of products of factors. The passes on sums share this view.
#pragma once

#include <algorithm>
#include <optional>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The factors of a product.
using Monomial = Exprs;

struct Contraction {
  Indices summed;
  std::vector<Monomial> terms;
  DType dtype;
};

/// Opens the sums and products at the top of a real `index_sum` of constant extents. It does not
/// multiply out, and a product of factors with the same indices stays one factor.
std::optional<Contraction> contraction_of(const Expr& node);

/// As it stands, with nothing factored out.
Expr to_expr(const Contraction& contraction);

Indices free_indices_of(const Monomial& monomial);

/// Multiplies the factors with the fewest entries first.
Expr product_of(Monomial monomial, DType dtype);

/// Moves the factors that satisfy `wanted` out of `monomial`, in canonical order.
template <class Predicate>
Monomial extract(Monomial& monomial, Predicate wanted) {
  const auto kept = std::stable_partition(monomial.begin(), monomial.end(), wanted);
  Monomial taken(monomial.begin(), kept);
  monomial.erase(monomial.begin(), kept);
  std::ranges::sort(taken, precedes);
  return taken;
}

}  // namespace gemcut::gem
