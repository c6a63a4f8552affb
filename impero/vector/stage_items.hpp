// Puts the items of a long loop in the vector lanes, where each item's own loops would fill them
// badly. Its arrays are transposed, in registers, on their way in and out.
//
//     for e < n: for i < 3: y[e,i] = f(x[e,..])
// ==> for g < ceil(n / 8):
//       X[m,l] = x[8 * g + l, m];  for l < 8 in lanes: for i < 3: Y[i,l] = f(X[..,l]);
//       y[8 * g + l, m] = Y[m,l]
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// Gives each parameter of shape (size, number, number...) one axis for the numbers.
Kernel merge_item_axes(Kernel kernel);

/// It goes after that. It runs along the rows of an array as if they were one, so the parameters
/// must be flat in the end.
Kernel stage_items(Kernel kernel, const Target& target);

}  // namespace gemcut::impero
