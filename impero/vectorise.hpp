// Picks, in each nest, the loop whose iterations go in the vector lanes, and lays arrays out for
// it.
//
//     for j < 10: for q < 14: t[j,q] = U[q,j] * c[q]
// ==> for j < 10 in 8 lanes: for q < 14: t'[q,j] = U'[q,j] * c[q]     (t' and U' are 14 by 16)
//
// Any loop may be picked, not only an innermost one.
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

Kernel vectorise(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
