// Derivatives of expressions: in space, with respect to a variable, and along a function.
#pragma once

#include <gemcut/forms/expr.hpp>

namespace gemcut::forms {

/// With a new last axis. The dimension of space is needed only if `a` is on no mesh.
Expr grad(const Expr& a, std::optional<int> dimension = std::nullopt);
/// With a new first axis.
Expr nabla_grad(const Expr& a, std::optional<int> dimension = std::nullopt);
/// Over the last axis.
Expr div(const Expr& a);
/// Over the first axis.
Expr nabla_div(const Expr& a);
/// Of a vector in three dimensions; in two, of a vector or of a scalar.
Expr curl(const Expr& a);
/// Along one axis, given as a number or an index.
Expr Dx(const Expr& a, const gem::Expr& axis);

/// The same value, marked so that `diff` can differentiate with respect to it.
Expr variable(const Expr& a);
/// Variables with one label and one shape are marked alike.
Expr variable(const Expr& a, std::uint64_t label);

/// With respect to a variable or a coefficient, whose axes come last, or to the coordinate.
Expr diff(const Expr& a, const Expr& with_respect_to);

/// A function, and what takes its place or the direction in which it changes.
using Replacements = std::vector<std::pair<Expr, Expr>>;

/// The Gateaux derivative. Each function is a coefficient, or is made of entries of coefficients,
/// as the parts from `split` are.
Expr derivative(const Expr& a, const Replacements& directions);

/// Replaces arguments, coefficients, constants or geometric quantities, under gradients too.
Expr replace(const Expr& a, const Replacements& replacements);

}  // namespace gemcut::forms
