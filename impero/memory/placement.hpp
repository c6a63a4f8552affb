// Gives each temporary array its memory. The smallest stay on the stack, within its budget. The
// others, and those of run-time size, go in buffers that exist before the kernel writes anything.
// Arrays that are never live together share a buffer, on the stack too.
//
//     kernel(y) { allocate a[n]; ...; allocate b[n, 2]; ... }
// ==> kernel(y, scratch buffer[2, n]) { allocate a[n] in buffer; ...; b[n, 2] in buffer; ... }
//
// Scalars and single vectors are in registers already.
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/policy.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// The bytes that the temporaries of constant size would take on the stack, as they are allocated.
double stack_bytes(const Block& block);

/// Each work-item gets its own row of a buffer, and each thread its own copy.
Kernel place_temporaries(Kernel kernel, const Target& target, const Placement& placement = {});

}  // namespace gemcut::impero
