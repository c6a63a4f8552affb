// Shares the outermost parallel loops out among threads, whenever they hold enough work.
//
//     for e < n: for i < 4: y[e,i] = x[e,i]
// ==> for e < n on threads if 100000 <= 8 * n: for i < 4: y[e,i] = x[e,i]
//
// No sum is split, so the results do not depend on the number of threads.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// If it marks any loop, the kernel gains a last parameter: the number of threads.
Kernel mark_threads(Kernel kernel, double least_work);

}  // namespace gemcut::impero
