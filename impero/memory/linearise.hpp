// Gives each parameter and buffer one axis, as a pointer has, and then either flattens the
// subscripts of an array or keeps them, on a view of that pointer.
//
//     A[i, j] of shape (n, m + 2)   ==>   stride = m + 2;  A[stride * i + j]
//                                    or   extent = m + 2;  A'[i, j], with A' a view of A
//
// Arrays share a stride where their extents have the same affine normal form.
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/policy.hpp>
#include <gemcut/impero/target.hpp>

namespace gemcut::impero {

/// It comes after all else that touches subscripts, because products of run-time sizes put them
/// beyond isl. Homes, slices and transfers are flattened too.
Kernel linearise(Kernel kernel, const Target& target = {}, const Linearisation& choice = {});

/// Only the parameters of constant shape, of those that `linearise` would write flat subscripts
/// for. Later passes can then see which of their rows are neighbours.
Kernel linearise_constant_shapes(Kernel kernel, const Linearisation& choice = {});

}  // namespace gemcut::impero
