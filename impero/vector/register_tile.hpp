// Picks how many iterations of the two loops around each sum to run together, so that their
// accumulators fill the registers and share their loads.
//
//     for i < 10: for j < 24 in 8 lanes: { s = 0; for k: s += L[k,i] * R[k,j]; A[i,j] += s }
// ==> for i < 10, 5 at a time: for j < 24 in 8 lanes, 3 at a time: { ... }
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

Kernel register_tile(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
