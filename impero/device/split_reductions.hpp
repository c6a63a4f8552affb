// Gives a sum, a product, a minimum or a maximum a parallel loop over partial results. Neighbouring
// work-items take neighbouring terms, and the order of the terms is fixed, so a result repeats.
//
//     for j < n: s += x[j]
// ==> for p < 32: { r = 0;  for k < ceil((n - p) / 32): r += x[p + 32 * k];  part[p] = r }
//     for p < 32: s += part[p]
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/policy.hpp>

namespace gemcut::impero {

/// For the long reductions that have too few loops around them to fill a device.
Kernel split_reductions(Kernel kernel, const WorkGroups& choice = {});

/// Says how many work-items of a group should share a reduction, given the loops around it.
using Ways = std::function<std::int64_t(const Loop& loop, const Indices& outer)>;

/// For the reductions in what one group does. It says whether it has split any.
bool split_reductions_in_group(Block& block, const Ways& ways, Kernel& kernel);

}  // namespace gemcut::impero
