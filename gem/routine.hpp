// Calls of functions that lie outside the graph: a user's C, or a helper made from a program.
#pragma once

#include <optional>
#include <string>

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// A C function that returns nothing. It takes its arguments, by value or as pointers to their
/// row-major entries, and then a pointer for each result, which it must fill.
/// Its results depend on its arguments alone, so equal calls may be merged and unused ones dropped.
struct Routine {
  std::string name;
  std::string source{};              ///< C that defines it,
  std::optional<Program> program{};  ///< or else a program with those parameters.
  Exprs results{};                   ///< Variables with their shapes and dtypes. None is a scalar.
  /// For each argument. A scalar variable may be passed as a pointer too.
  std::vector<bool> by_value{};
};

/// The results of one call. Nothing in it may be complex.
Exprs call(Routine routine, Exprs arguments);

/// Of an external node.
const Routine& routine_of(const Expr& external);
Expr with_arguments(const Expr& external, Exprs arguments);

Expr result_of(const Expr& external, std::size_t position, Shape shape, DType dtype);
/// Which of its call's results a result node is.
std::size_t position_of(const Expr& result);

}  // namespace gemcut::gem
