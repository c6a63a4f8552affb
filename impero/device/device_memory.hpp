// Gives each array of a GPU's sub-kernels its memory. What a group shares goes in local memory,
// where arrays that are never live together take turns in a buffer. What does not fit, there or in
// a work-item's private memory, gains axes for its owners and leaves the sub-kernel.
//
//     for g as groups: { allocate a[8], b[n];  ... }
// ==> allocate b[groups, n]
//     for g as groups: { allocate buffer[8] in local memory, a[8] at it;  ... }
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

Kernel place_in_groups(Kernel kernel, const GroupLimits& limits, bool reuse = true);

/// The tables for constant memory, which is fast only where all work-items read one entry.
gem::ExprSet uniform_tables(const Kernel& kernel, std::int64_t most_bytes);

/// The allocations in `block` that lie in no concurrent loop.
std::vector<Allocate*> shared_allocations(Block& block);

/// What those of constant shape would take of local memory, for each item of a group.
double local_bytes(Block& block);

/// What all of its arrays would take if they took turns. It is infinite for a run-time shape.
double live_bytes(Block& block);

}  // namespace gemcut::impero
