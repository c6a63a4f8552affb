// Small dense systems of equations.
#pragma once

#include <gemcut/gem/array/array.hpp>

namespace gemcut::arrays {

constexpr std::int64_t max_solved_order = 64;

/// As in `numpy.linalg`: the last two axes hold matrices, and the others broadcast. `b` is a vector
/// only if it has one axis. The order is a constant. A singular matrix gives infinities or NaNs.
Array solve(const Array& a, const Array& b);
Array inverse(const Array& a);

}  // namespace gemcut::arrays
