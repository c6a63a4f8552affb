// Small rewrites that trade a loop or a library call for a little arithmetic.
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// Unrolls sums of one term, and short sums that are computed only once. Zeros and ones in their
/// tables then fold.
///
///     sum{k < 3}({-1, 0, 1}[k] * x[k])  ==>  x[2] - x[0]
Program unroll_short_sums(const Program& program);

/// Writes powers with small constant exponents as products and roots.
///
///     pow(x, 3)  ==>  x * (x * x)        pow(x, -5/3)  ==>  pow(x, -2/3) * (1 / x)
Program expand_powers(const Program& program);

}  // namespace gemcut::gem
