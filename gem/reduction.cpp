// Reductions other than sums.
#include <array>
#include <cmath>
#include <limits>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/passes/complex_pair.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {

Expr reduce(Reduction reduction, const Indices& indices, const Expr& term) {
  require_binder(name_of(reduction), indices, term);
  if (is_complex(term.dtype()) && reduction != Reduction::product) {
    refuse_complex(name_of(reduction));
  }
  if (term.dtype() == DType::boolean && reduction == Reduction::product) {
    reduction = Reduction::minimum;
  }
  Expr identity = identity_of(reduction, term.dtype());
  if (constant_size(extents_of(indices)) == 0) return identity;
  if (indices.empty() || term == identity) return term;
  return Expr::intern({.op = Op::reduce,
                       .dtype = term.dtype(),
                       .operands = {term},
                       .indices = indices,
                       .reduction = reduction});
}

Expr product_of_pairs(const Indices& indices, const Expr& real, const Expr& imaginary) {
  return Expr::intern({.op = Op::reduce,
                       .dtype = real.dtype(),
                       .operands = {real, imaginary},
                       .shape = {2},
                       .indices = indices,
                       .reduction = Reduction::product});
}

Expr identity_of(Reduction reduction, DType dtype) {
  if (reduction == Reduction::product) return literal(1.0, dtype);
  const bool highest = reduction == Reduction::minimum;
  if (is_floating(dtype)) return literal(highest ? HUGE_VAL : -HUGE_VAL, dtype);
  if (dtype == DType::boolean) return literal(std::int64_t{highest}, dtype);
  const std::int64_t most = dtype == DType::int32 ? std::numeric_limits<std::int32_t>::max()
                                                  : std::numeric_limits<std::int64_t>::max();
  return literal(highest ? most : -most - 1, dtype);
}

Exprs identities_of(const Expr& node) {
  Exprs identities{identity_of(node.reduction(), node.dtype())};
  identities.resize(node.operands().size(), zeros({}, node.dtype()));
  return identities;
}

Exprs combine(Reduction reduction, const Exprs& totals, const Exprs& terms) {
  const Expr &a = totals.front(), &b = terms.front();
  if (totals.size() == 2) {
    const Pair product = Pair{a, totals.back()} * Pair{b, terms.back()};
    return {product.re, product.im};
  }
  if (reduction == Reduction::product) return {a * b};
  return {reduction == Reduction::minimum ? minimum(b, a) : maximum(b, a)};
}

std::string_view name_of(Reduction reduction) {
  return std::array{"product", "min", "max"}.at(static_cast<std::size_t>(reduction));
}

}  // namespace gemcut::gem
