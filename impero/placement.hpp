// Keeps the stack within its budget. The largest temporaries, and those of run-time size, become
// scratch parameters, so that a kernel itself never allocates and cannot fail.
//
//     kernel(y) { allocate t[n]; ... }   ==>   kernel(y, scratch t[n]) { ... }
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// The bytes that the temporaries of constant size would take on the stack.
double stack_bytes(const Block& block);

/// Each work-item gets its own slice of a scratch array.
Kernel place_temporaries(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
