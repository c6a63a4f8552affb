// Picks the quadrature rule of an integral.
#pragma once

#include <gemcut/forms/form.hpp>
#include <gemcut/forms/options.hpp>

namespace gemcut::forms {

/// The integrals of a form, with those that differ only in their integrands added up. Each of the
/// results gets one rule.
std::vector<Integral> group_by_quadrature(const Form& form);

/// That of a quadrature element in the integrand; or else the one given; or else one of the degree
/// that UFL estimates. `integrand` is the integral's, in the kernel's arithmetic.
Rule choose_rule(const Integral& integral, const gem::Expr& integrand,
                 const std::vector<Argument>& arguments, Cell entity_cell, const Options& options);

/// Whether sums over the points of `rule` should be taken one axis at a time.
bool is_worth_factorising(const Rule& rule, Cell entity_cell, const Integral& integral, int rank,
                          bool cells_in_lanes);

}  // namespace gemcut::forms
