// Writes Bessel functions in elementary ones, since neither ISO C nor OpenCL C has them.
//
//     bessel_j(0, x)  ==>  conditional(|x| < 2, 1 - x * x / 4 + ..., (P cos x - Q sin x) / sqrt(x))
//
// The result has no loops, so it vectorises, and it is computed in float64 whatever the dtype. Its
// error is about 1e-13: relative for I and K, and relative to sqrt(J^2 + Y^2) for J and Y where
// they oscillate.
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// The program must have no complex numbers left.
Program expand_bessel(const Program& program);

}  // namespace gemcut::gem
