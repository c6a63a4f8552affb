// Quick facts about integer expressions: their affine form, strides and ranges. Each answer is
// cautious. What cannot be settled here is left to isl, in impero.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// constant + sum of coefficient * atom, where an atom is an index or any non-affine expression.
struct Affine {
  explicit Affine(const Expr& integer);

  /// The same value, with the largest coefficient first and the constant last.
  Expr to_expr() const;

  std::vector<std::pair<Expr, std::int64_t>> terms;  ///< In the order of `to_expr`.
  std::int64_t constant = 0;
};

/// How much `integer` grows with each step of `index`, if that is a constant.
std::optional<std::int64_t> stride(const Expr& integer, const Index& index);

/// The row-major position of an access in its array. A variable without axes is its own access.
Expr flat_offset(const Expr& access);

/// How many values of the indices come before the present ones, in row-major order.
Expr flat_position(const Indices& indices);

/// The array of an access.
inline const Expr& array_of(const Expr& access) {
  return access.op() == Op::indexed ? access.operand(0) : access;
}

/// Both ends are included.
struct Range {
  std::int64_t low, high;
};

/// Constant bounds on an integer expression.
std::optional<Range> range_of(const Expr& integer);

/// What an entry of an intermediate stands for, if that is a little integer or boolean arithmetic.
/// Such entries are inlined, so the bounds proof may look through them.
std::optional<Expr> index_arithmetic(const Expr& access);

bool plainly_in_bounds(const Shape& shape, std::span<const Expr> subscripts);

/// Whether a node is an access that might leave its array.
bool may_be_out_of_bounds(const Expr& node);

/// Whether different values of `indices` reach different entries, the other indices being fixed.
bool plainly_injective(const Expr& access, const Indices& indices);

}  // namespace gemcut::gem
