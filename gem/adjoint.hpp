// Regroups a form that is linear in one or two sets of atoms, so that its coefficients are cheap.
//
// Differentiating forwards leaves a graph in which each node is a small linear or bilinear form,
// and collecting those node by node multiplies the work by the number of atoms, or by its square.
// One sweep backwards finds instead the weight of each place where the linearity begins:
//
//     a * (b * v + c * w) + d * (b * v + c * w)   ==>   (a + d) * b * v + (a + d) * c * w
//
// For a bilinear form those places are products l(v) * m(u). They are then grouped by the factors
// in a small vertex cover, so that the tangent is a few outer products.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The result equals `root`, and is `root` itself if that is not plainly of this kind. A weight
/// from inside a conditional stays inside one. `second` is empty for a linear form.
Expr regroup_by_adjoints(const Expr& root, const Exprs& first, const Exprs& second);

}  // namespace gemcut::gem
