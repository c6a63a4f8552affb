// Terminals: what the variables in an expression of the form language stand for.
#pragma once

#include <functional>

#include <gemcut/forms/geometry.hpp>

namespace gemcut::forms {

struct Terminal {
  enum class Kind : std::uint8_t {
    argument,
    coefficient,
    constant,
    geometry,
    cell_average,
    facet_average,
    /// Zero. `variable(e)` is e plus a marker, with respect to which `diff` differentiates.
    marker,
  };

  Kind kind;
  std::string name;
  std::vector<int> shape;    ///< Before any gradient.
  std::uint64_t number = 0;  ///< An argument's position; for the others, when it was made.
  std::optional<Mesh> mesh{};
  std::optional<Space> space{};
  Quantity quantity{};
  gem::Expr operand{};  ///< Of an average.
  int order = 0;        ///< How many gradients have been taken. Each adds a last axis.
  Side side = Side::none;

  bool is_average() const { return kind == Kind::cell_average || kind == Kind::facet_average; }

  bool is(Quantity wanted) const { return kind == Kind::geometry && quantity == wanted; }

  /// The same terminal, with no gradient and no restriction.
  Terminal base() const;

  /// A number for a terminal that differs from all others.
  static std::uint64_t new_number();
};

Expr to_expr(Terminal terminal);

/// What a node stands for, if it is a terminal.
const Terminal* terminal_of(const gem::Expr& node);

/// A node's operands, or what a terminal is the average of.
gem::Exprs operands_through_averages(const gem::Expr& node);

/// The terminals in some expressions, those inside averages included.
std::vector<Terminal> terminals_in(const gem::Exprs& roots);

/// Replaces each terminal. Those inside an average are replaced too, if `map` leaves it be.
gem::Expr map_terminals(const gem::Expr& expr,
                        const std::function<std::optional<Expr>(const Terminal&)>& map);

/// The average over a cell or a facet. The operand may have free indices.
Expr average(Terminal::Kind kind, const Expr& operand, Side side = Side::none);

}  // namespace gemcut::forms
