// Lowers complex numbers to pairs of reals, which is all that vector types and OpenCL C have.
// A complex variable becomes a real one with a last axis of two, which is how C lays it out.
//
//     z[i] += a * x[i]   ==>   z[i,0] += a[0] * x[i,0] - a[1] * x[i,1];  z[i,1] += ...
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// Throws if a comparison, or a function of reals only, has an operand that may be complex.
Program split_complex(const Program& program);

/// A complex variable as a real one. Any other variable is returned as it is.
Expr as_pairs(const Expr& variable);

}  // namespace gemcut::gem
