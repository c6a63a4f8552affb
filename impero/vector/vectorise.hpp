// Picks, in each nest, the loop that goes in the vector lanes, and lays arrays out for it.
//
//     for j < 10: for q < 14: t[j,q] = U[q,j] * c[q]
// ==> for j < 10 in 8 lanes: for q < 14: t'[q,j] = U'[q,j] * c[q]     (t' and U' are 14 by 16)
//
// Any loop may be picked, not only an innermost one.
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// It leaves alone a nest that has a vector loop already, and the arrays that such a nest uses.
Kernel vectorise(Kernel kernel, const Target& target);

/// Estimates of the instructions that a nest of run-time extent would run: with its best choice of
/// vector loops, and with its outermost loop in the lanes.
double least_cost(Loop nest, const Target& target);
double vector_cost(const Loop& nest, const Target& target);

}  // namespace gemcut::impero
