// Asks a GPU's compiler to unroll the loops that step through a work-item's own arrays, which puts
// those in registers. Such a loop goes inside a long sum, whose terms then share their loads.
//
//     for i < 4: { t[i] = 0;  for k < 35: t[i] += a[i, k] * x[k] }
// ==> for i unrolled: t[i] = 0;  for k < 35: for i unrolled: t[i] += a[i, k] * x[k]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

Kernel mark_unrolled(Kernel kernel);

}  // namespace gemcut::impero
