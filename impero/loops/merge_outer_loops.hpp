// Merges a long loop with a short one inside it, where each array takes the two as its first axes.
// That makes more items with less data each, so a group of them fits the first cache.
//
//     for e < n: for j < 9: y[e,j,..] = f(x[e,j,..])
// ==> for ej < 9 * n: y[ej,..] = f(x[ej,..])
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It merges those axes of the parameters, which must be flat in the end.
Kernel merge_outer_loops(Kernel kernel);

}  // namespace gemcut::impero
