// Merges two nested loops that only ever step through memory together, to fill the vector lanes.
//
//     for i < 10: for j < 10: A[10 * i + j] += g * R[i, j]
// ==> for ij < 100: A[ij] += g * R'[ij]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

Kernel collapse_loops(Kernel kernel);

}  // namespace gemcut::impero
