// Cuts a kernel into sub-kernels that a GPU runs in turn. Each is a nest of the long loops, whose
// iterations are called items. Additions that items share become atomic.
//
//     for i < n: y[i] = 0;   for j < m: y[map[j]] += x[j]
// ==> for i < n as work-items: y[i] = 0;   for j < m as work-items: y[map[j]] += x[j]  atomically
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/policy.hpp>

namespace gemcut::impero {

/// The kernel must be scalar code. The temporaries that are live between sub-kernels stay outside
/// them, so `place_temporaries` puts them in global memory.
Kernel split_into_sub_kernels(Kernel kernel, const WorkGroups& choice = {});

}  // namespace gemcut::impero
