// Blocks large contractions for the caches.
//
// A product of large matrices follows Goto and van de Geijn, "Anatomy of high-performance matrix
// multiplication" (2008). Its operands are copied to panels, which pads and transposes them:
//
//     for i: for j: { s = 0; for k: s += A[i,k] * B[k,j];  y[i,j] = s }
// ==> y = 0;  for each block of B: { copy it;  for each 6 rows of A: { copy them;  y += product } }
//
// Any other long sum that would sweep its operands several times, or across their rows, is cut into
// chunks that stay in the cache:
//
//     for j: { s = 0; for k < n: s += A[k,j];  y[j] = s }
// ==> y = 0;  for each 16 rows: for j: { s = 0; for k < 16: s += A[k,j];  y[j] += s }
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

Kernel block_products(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
