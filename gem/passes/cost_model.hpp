// The one estimate of run time by which the passes on sums choose between equal expressions.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// Costs are in instructions. A product that is added counts as one.
struct CostModel {
  int vector_bytes;
  std::int64_t level1_bytes;  ///< Tables past this size are slower to read.
  std::int64_t level2_bytes;  ///< No pass makes tables past this size.

  int lanes(DType dtype) const;

  /// Of one operation for each value of `indices`, with the one that fills them best in the lanes.
  double sweep(const Indices& indices, DType dtype) const;

  /// Of `expr` beyond its `given` parts, if each node is computed once for its free indices.
  double cost(const Expr& expr, const ExprSet& given = {}) const;

  /// By how much an operation that reads a new entry of tables this large each time is slower.
  double slowdown(double table_bytes) const;
};

}  // namespace gemcut::gem
