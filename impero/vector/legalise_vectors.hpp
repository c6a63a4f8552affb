// Reduces vector statements to what a processor has: arithmetic on full vectors, loads and stores
// of neighbours, and vectors put together from scalars or from the lanes of others.
//
//     A[2 * l] += a[l];  A[2 * l + 1] += b[l]      with l < 3, in 4 lanes
// ==> A[m] += {a[0], b[0], a[1], b[1]}[m];  A[4 + n] += {a[2], b[2]}[n]      with m < 4, n < 2
//
// Nothing outside an array is read or written. Idle lanes repeat the last active one.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

Kernel legalise_vectors(Kernel kernel);

}  // namespace gemcut::impero
