// Cuts a loop where a comparison of its index changes, so that the parts need no condition. A part
// that does nothing is dropped.
//
//     for j < n: s += conditional(j < i, x[j], 0)   ==>   for j < min(i, n): s += x[j]
//
//     for j < n: y[j] = conditional(j < 1, 0, x[j - 1])
// ==> y[0] = 0;  for j < n - 1: y[j + 1] = x[j]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

Kernel split_loops(Kernel kernel);

}  // namespace gemcut::impero
