// Marks the stores that may go past the caches. An ordinary store first reads its line from memory,
// which is wasted on a long output. They do so only if the array is aligned and is too large to
// stay.
//
//     for i < n / 8: y[8 * i + l] = x[8 * i + l]  in 8 lanes
// ==> for i < n / 8: y[8 * i + l] = x[8 * i + l]  in 8 lanes, streamed
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It goes last. It takes the flat outputs of run-time size that are never read, in each nest whose
/// vectors of them are all whole lines of the cache.
Kernel stream_outputs(Kernel kernel);

}  // namespace gemcut::impero
