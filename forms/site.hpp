// A site: a set of points on the cell, or on an entity of it that is named at run time.
#pragma once

#include <functional>

#include <gemcut/forms/expr.hpp>
#include <gemcut/forms/quadrature.hpp>

namespace gemcut::forms {

/// The run-time arrays, with an entry for each side, that say where the points are.
struct Selectors {
  gem::Expr entity;
  std::optional<gem::Expr> permutation{};
};

struct Site {
  /// With `by_axis`, the points must be a grid, and each axis gets its own index.
  Site(Cell cell, Cell entity_cell, Rule rule, std::optional<Selectors> selectors,
       bool by_axis = false);

  /// The values of `at(entity, permutation)`, row-major over `axes`, as a table of the selectors
  /// too. Entries within round-off of a whole number become it, and the table lacks each selector
  /// and each index of the points along which it does not vary.
  gem::Expr table(Side side, const gem::Indices& axes,
                  const std::function<std::vector<double>(int entity, int permutation)>& at) const;

  /// The weights. They keep their indices, so that a sum over the points stays one.
  gem::Expr weights() const;

  Cell cell;
  Cell entity_cell;
  Rule rule;
  std::optional<Selectors> selectors;  ///< None if the entity is the cell.
  gem::Indices indices;                ///< Of the points.
};

/// The coordinates along each axis, if `points` is a grid with the last axis varying fastest.
std::optional<std::vector<std::vector<double>>> grid_of(const Points& points);

/// Makes each value that is within round-off of a whole number that number. Round-off is relative
/// to the largest value, or to 1.
void snap(std::vector<double>& values);

}  // namespace gemcut::forms
