// Unrolls sums of one term, and short sums that are computed only once. Zeros and ones in their
// tables then fold.
//
//     sum{k < 3}({-1, 0, 1}[k] * x[k])   ==>   x[2] - x[0]
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program unroll_short_sums(const Program& program);

}  // namespace gemcut::gem
