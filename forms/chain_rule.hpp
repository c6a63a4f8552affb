// Forward differentiation of a gem graph. Every derivative in the form language, and every one
// taken in a pullback, is this with its own rule for the leaves.
#pragma once

#include <functional>
#include <optional>

#include <gemcut/gem/expr.hpp>

namespace gemcut::forms {

/// The derivative of a variable, with its shape; nothing if that is zero. It may have free indices.
using LeafRule = std::function<std::optional<gem::Expr>(const gem::Expr& variable)>;

enum class Direction : std::uint8_t {
  spatial,   ///< Along a real axis, where even the modulus of a complex value has a derivative.
  function,  ///< Along a function, which may be complex.
};

gem::Expr differentiate(const gem::Expr& expr, Direction direction, const LeafRule& leaf);

}  // namespace gemcut::forms
