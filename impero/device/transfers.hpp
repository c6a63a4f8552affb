// Decides what is copied between the host and an offload device: only the rows that are used.
//
//     for i < n: y[i + 1] += x[i + 2]    with x of n + 5 entries, and y of n + 1
// ==> to the device: n rows of x from 2;  both ways: n rows of y from 1
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Fills `kernel.transfers`, by interval arithmetic. It follows `place_temporaries`.
Kernel plan_transfers(Kernel kernel);

/// Throws InternalError, with a counterexample from isl, unless for all sizes each transfer lies in
/// its array, holds every access to that array, and goes in the directions that those need.
void check_transfers(const Kernel& kernel);

}  // namespace gemcut::impero
