// Lays out the arrays in local memory so that neighbouring work-items reach different banks. Each
// array gets the order of axes, and the padding, under which its accesses take the fewest turns.
//
//     allocate t[4,4,2] in local memory;   for a, c as work-items: t[a,0,c] = ...
// ==> allocate t[32] in local memory;      for a, c as work-items: t[2 * a + c] = ...
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It follows `insert_barriers`, which needs the arrays' axes.
Kernel lay_out_local_arrays(Kernel kernel);

/// The most that an array of constant shape takes, with its padding.
std::int64_t padded_entries(const Expr& array);

}  // namespace gemcut::impero
