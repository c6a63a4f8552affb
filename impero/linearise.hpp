// Gives array parameters one axis, as a pointer has.
//
//     A[i, j] of shape (n, m)   ==>   A[m * i + j] of shape (n * m,)
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Every array. This is the last pass, because products of run-time sizes put a subscript beyond
/// the bounds proof.
Kernel linearise(Kernel kernel);

/// Those of constant shape. Later passes can then see which of their rows are neighbours.
Kernel linearise_constant_shapes(Kernel kernel);

}  // namespace gemcut::impero
