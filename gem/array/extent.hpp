// Arithmetic on extents, which may hold run-time sizes. A negative extent counts as zero.
#pragma once

#include <string_view>

#include <gemcut/gem/expr.hpp>

namespace gemcut::arrays {

/// In the normal form of `gem::Affine`.
gem::Expr simplified(const gem::Expr& integer);

/// The shape, simplified. Throws if it multiplies two sizes, which no bounds proof could follow.
gem::Shape quasi_affine(gem::Shape shape);

/// The minimum and the maximum, with no conditional if their order is plain.
gem::Expr lesser(const gem::Expr& a, const gem::Expr& b);
gem::Expr greater(const gem::Expr& a, const gem::Expr& b);

/// An extent for an integer that may be negative.
gem::Expr as_extent(const gem::Expr& integer);

/// Whether they agree for all sizes. Where they are written differently, it tries sizes on both
/// sides of every constant in them. The bounds proof does not rely on it.
bool same_extent(const gem::Expr& a, const gem::Expr& b);

/// The shape that both broadcast to. Only the number 1 stretches, not a size that happens to be 1.
gem::Shape broadcast(std::string_view operation, const gem::Shape& a, const gem::Shape& b);

/// The subscripts in an array of `shape` for the entry at `axes` of a shape it broadcasts to.
gem::Exprs broadcast_subscripts(const gem::Shape& shape, const gem::Indices& axes);

/// A bound from above or below, in sizes alone, on an integer in indices and index arrays.
std::optional<gem::Expr> extreme_of(const gem::Expr& integer, bool highest);

/// `axis`, which counts from the end if it is negative.
std::size_t checked_axis(std::string_view operation, int axis, std::size_t rank);

}  // namespace gemcut::arrays
