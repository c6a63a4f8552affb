// Terminals: the steps of a schedule, each with the loops that it runs in.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

struct Terminal {
  enum class Kind : std::uint8_t {
    evaluate,           ///< Computes `node`, or the entries of a tensor.
    initialise,         ///< Starts the sum, the reduction or the scatter `node`.
    accumulate,         ///< Takes one more term into it.
    noop,               ///< Closes the loops that fill `node`, before anything reads it.
    return_value,       ///< Stores `node` in `target`.
    return_accumulate,  ///< Adds a term of the sum `node` straight to `target`.
  };

  Kind kind;
  Expr node;
  Indices loops;  ///< Outermost first.
  Expr target{};
  Store::Mode mode = Store::Mode::assign;

  /// The expressions that must have been computed before it runs.
  Exprs inputs() const {
    if (kind == Kind::initialise || kind == Kind::noop) return {};
    if (kind == Kind::return_value) return {node, target};
    if (kind == Kind::return_accumulate) return {node.operand(0), target};
    return node.operands();
  }
};

}  // namespace gemcut::impero
