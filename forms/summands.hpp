// The summands of an element tensor, and the rewrites that suit an element vector.
#pragma once

#include <gemcut/forms/samples.hpp>

namespace gemcut::forms {

/// `weight * coefficient` times a sample of each argument, summed over some points.
struct Summand {
  std::vector<Sample> factors;
  gem::Indices summed;
  gem::Expr weight;
  gem::Expr coefficient;
};
using Summands = std::vector<Summand>;

/// Gives the trial function these DoFs, which turns a matrix into its product with them.
///
///     g * v[r] * u[s] + h * v[r] * u[t]   ==>   (g * x[s] + h * x[t]) * v[r]
Summands with_trial_dofs(const Summands& summands, const gem::Expr& dofs, Samples& samples);

/// Moves derivatives from the test function to its coefficient, where they can be taken at the
/// points. All components of a gradient then share one contraction with the basis.
///
///     sum{q}(c[q] * dv/dX[q])   ==>   sum{q}(sum{p}(D[p,q] * c[p]) * v[q])
Summands with_collocated_derivatives(const Summands& summands, Samples& samples);

}  // namespace gemcut::forms
