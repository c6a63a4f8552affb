// Reads through the small temporaries that only copy others. In a group, each would cost a trip
// through local memory and a barrier.
//
//     for i, j: t[j,i] = s[i,j];   for i: y[i] = t[0,i]   ==>   for i: y[i] = s[i,0]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// A copy may also negate. It leaves the copies for `remove_unused`.
Kernel forward_copies(Kernel kernel);

}  // namespace gemcut::impero
