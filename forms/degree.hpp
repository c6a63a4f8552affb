// Estimates the polynomial degree of an integrand by UFL's rules, so that a form with no degree
// given gets the quadrature rule that FFCx would give it.
#pragma once

#include <gemcut/forms/expr.hpp>
#include <gemcut/forms/space.hpp>

namespace gemcut::forms {

/// As if the cell were affine. It saturates.
int estimate_degree(const gem::Expr& expr);

/// Of the ratio of the physical measure to the reference one, on entities of this dimension.
int degree_of_measure(const Mesh& mesh, int entity_dimension);

}  // namespace gemcut::forms
