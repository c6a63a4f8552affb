// The set of iterations in which a statement runs, for all run-time sizes, held by isl.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gemcut/gem/expr.hpp>

namespace gemcut::impero {

/// Quasi-affine integer expressions are exact here. Anything else, such as a load, is an unknown
/// integer, within its bounds if it has any.
class Domain {
 public:
  /// The iterations of a nest of loops.
  explicit Domain(const gem::Indices& loops);

  /// Those in which `condition` has this value.
  Domain where(const gem::Expr& condition, bool holds) const;

  /// An iteration in which `subscript` is outside [0, extent), as in "i = 0, n = 1".
  std::optional<std::string> escape(const gem::Expr& subscript, const gem::Expr& extent) const;

  /// Any of the iterations, in the same words.
  std::optional<std::string> example() const { return escape(0, 0); }

 private:
  struct State;
  explicit Domain(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace gemcut::impero
