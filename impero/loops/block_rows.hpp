// Sweeps a grid a band of rows at a time, where each iteration of the outer loop reads planes that
// the next ones read again. The bands' height is set at run time, so that those stay in the cache.
//
//     for x: for y < n: v[x,y,:] = u[x,y,:] + u[x + 1,y,:]
// ==> for band: for x: for y < rows: v[x,rows * band + y,:] = ...      with a shorter last band
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// It follows `mark_threads`, because the new subscripts are beyond what `is_parallel` can see.
Kernel block_rows(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
