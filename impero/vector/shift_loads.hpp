// Makes vectors that overlap in an input out of the first and the last of them. A vector as wide as
// a cache line straddles two lines unless it is aligned, and then costs more than a shuffle.
//
//     y[l] = x[l] + x[l + 1] + ... + x[l + 8]      with l < 8
// ==> a[l] = x[l];  b[l] = x[l + 8];  y[l] = a[l] + {a[1], ..., a[7], b[0]}[l] + ... + b[l]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// It follows `legalise_vectors`.
Kernel shift_loads(Kernel kernel);

}  // namespace gemcut::impero
