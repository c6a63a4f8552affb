// Lets a loop count in 32 bits, where no offset that its index is part of can then overflow.
//
//     for e < n: for i < 9: A[9 * e + i]   ==>   for e < n: for int32 i < 9: A[9 * e + i]
//
// C computes in 64 bits as soon as one operand has them, so an offset is narrow only as far as all
// its indices are.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It follows `linearise`. Constant boxes are settled by interval arithmetic, and the rest by isl.
Kernel narrow_counters(Kernel kernel);

}  // namespace gemcut::impero
