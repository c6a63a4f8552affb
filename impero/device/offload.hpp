// Cuts a kernel into regions that a device runs one after another, while the host only starts them.
//
//     s = 0;  for j < n: s += x[j];  for i < n: y[i] = s * x[i]
// ==> allocate s[1]
//     for 1 work-item: { s[0] = 0;  for j < n: s[0] += x[j] }
//     for i < n as work-items: y[i] = s[0] * x[i]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The kernel must be scalar code. What stays allocated outside the regions passes values between
/// them, so `place_temporaries` keeps it off the host's stack.
Kernel split_into_regions(Kernel kernel);

}  // namespace gemcut::impero
