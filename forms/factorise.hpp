// Argument factorisation: a pulled-back integrand as a sum of terms, each a product of one sample
// of each argument and a coefficient that has none.
//
//     k * dot(grad(u), grad(v))   ==>   sum over r, s of  g[r,s] * dv/dX[r] * du/dX[s]
#pragma once

#include <gemcut/forms/functions.hpp>
#include <gemcut/forms/pullback.hpp>

namespace gemcut::forms {

struct Term {
  std::vector<Sample> factors;
  gem::Expr coefficient;
};

/// The terms of `scale * scalar`. Coefficients that are equal are one expression. Throws unless
/// `scalar` is linear in each of the arguments.
std::vector<Term> factorise(const gem::Expr& scalar, const gem::Expr& scale,
                            const std::vector<Argument>& arguments, Pullback& pullback,
                            Samples& samples);

/// Throws unless the test function is conjugated wherever it occurs, and the trial function
/// nowhere.
void require_sesquilinear(const gem::Expr& integrand);

}  // namespace gemcut::forms
