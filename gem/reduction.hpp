// Reductions other than sums.
#pragma once

#include <string_view>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The reduction of the scalar `term` over the indices, in its dtype. An empty one is its identity.
Expr reduce(Reduction reduction, const Indices& indices, const Expr& term);

/// The product of complex terms that are given as two reals. It has the shape (2,).
Expr product_of_pairs(const Indices& indices, const Expr& real, const Expr& imaginary);

/// The number that leaves any other unchanged: 1, or the highest or the lowest of the dtype.
Expr identity_of(Reduction reduction, DType dtype);

/// What a reduce node starts from, with one number for each of its operands.
Exprs identities_of(const Expr& node);

/// The totals after one more term. Each list is one scalar, or the pair of `product_of_pairs`.
Exprs combine(Reduction reduction, const Exprs& totals, const Exprs& terms);

std::string_view name_of(Reduction reduction);

inline bool is_reduction(const Expr& node) {
  return node.op() == Op::index_sum || node.op() == Op::reduce;
}

}  // namespace gemcut::gem
