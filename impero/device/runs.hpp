// Gives each work-item of a CPU device a run of iterations, which it does in order, as a thread of
// the host would.
//
//     for e < n as work-items: f(e)
// ==> for run < ceil(n / 64) as work-items: for e < min(64, n - 64 * run): f(64 * run + e)
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// With a `length` of 0, each loop's runs are just long enough to be worth a work-item. A global
/// barrier goes between each two loops.
Kernel split_into_runs(Kernel kernel, std::int64_t length = 0);

}  // namespace gemcut::impero
