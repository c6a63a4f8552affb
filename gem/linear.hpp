// Finds the coefficients of an expression that is linear in some of its leaves.
#pragma once

#include <map>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// rest + sum of coefficients[k] * atoms[k]
struct Linear {
  std::map<std::size_t, Expr> coefficients;
  Expr rest;
};

/// Its message says what is done to the atoms, such as "is multiplied by itself".
struct NotLinear : InputError {
  using InputError::InputError;
};

/// Factorises scalar expressions in real atoms. A conditional stays around each coefficient that it
/// guarded.
///
///     (a * u + v) * b + c  ==>  {u: a * b, v: b}, rest c
std::vector<Linear> collect_linear(const Exprs& expressions, const Exprs& atoms);

}  // namespace gemcut::gem
