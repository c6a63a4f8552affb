// Shares each sub-kernel's items out among the groups of a GPU, several to a group.
//
// An item that fits in registers gets one work-item. A larger one gets a slice of them for each
// nest of its parallel loops, and what lies inside those loops stays with one work-item:
//
//     for e < n as work-items: for a < 6: for b < 6: { a line along the third axis }
// ==> for g < ceil(n / 4) as groups of 160:
//       for a < 6, b < 6, c < 4 as work-items: if 4 * g + c < n: { a line of item 4 * g + c }
#pragma once

#include <gemcut/impero/device/coalesce.hpp>
#include <gemcut/impero/policy.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// It follows `split_into_sub_kernels`. The arrays that it leaves between the nests of a group are
/// for `place_in_groups`.
Kernel form_work_groups(Kernel kernel, const GroupLimits& limits, const WorkGroups& choice = {},
                        const Interleaving& interleaving = {});

}  // namespace gemcut::impero
