// Carries out the vector lanes and the register tiles that earlier passes chose.
//
//     for j < 10 in 8 lanes, 2 at a time: { s = 0; for k: s += R[k,j]; y[j] = s }
// ==> s0[l] = 0; s1[m] = 0; for k: { s0[l] += R[k,l]; s1[m] += R[k,8+m] }; y[l] = s0[l]; ...
//     with l < 8 and m < 2
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Afterwards no loop has lanes or a jam factor, and none runs exactly once.
Kernel unroll_and_jam(Kernel kernel);

}  // namespace gemcut::impero
