// Turns small temporary arrays into scalars, and unrolls the short loops that stand in the way.
//
//     for k < 2: t[k] = x[k,j];   y[j] = t[0] * t[1]
// ==> t0 = x[0,j];  t1 = x[1,j];  y[j] = t0 * t1
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It goes before any loop is given lanes.
Kernel promote_arrays(Kernel kernel);

}  // namespace gemcut::impero
