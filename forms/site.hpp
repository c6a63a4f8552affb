// A site: a set of points on the cell, or on an entity of it that is named at run time.
#pragma once

#include <functional>

#include <gemcut/forms/expr.hpp>
#include <gemcut/forms/passed_points.hpp>

namespace gemcut::forms {

/// The run-time arrays, with an entry for each side, that say where the points are.
struct Selectors {
  gem::Expr entity;
  std::optional<gem::Expr> permutation{};
};

struct Site {
  /// With `by_axis`, the points get an index for each of their `grid_extents`.
  Site(Cell cell, Cell entity_cell, Rule rule, std::optional<Selectors> selectors,
       bool by_axis = false);
  /// At points of the cell that are given at run time. `rule` has one point, at which to find what
  /// is the same at all of them.
  Site(Cell cell, PassedPoints& passed);

  /// The values of `at(entity, permutation)`, row-major over `axes`, as a table of the selectors
  /// too. Entries within round-off of a whole number become it, and the table lacks each selector
  /// and each index of the points along which it does not vary.
  gem::Expr table(Side side, const gem::Indices& axes,
                  const std::function<std::vector<double>(int entity, int permutation)>& at) const;

  /// Each entity with each permutation. An entity of another shape is never selected, and one that
  /// may be stands in for it.
  std::vector<std::pair<int, int>> placements() const;

  /// The weights. They keep their indices, so that a sum over the points stays one.
  gem::Expr weights() const;

  Cell cell;
  Cell entity_cell;
  Rule rule;
  std::optional<Selectors> selectors;  ///< None if the entity is the cell.
  gem::Indices indices;                ///< Of the points.
  PassedPoints* passed = nullptr;
};

/// Throws unless the rule has the dimension of `cell`, and as many coordinates and weights as it
/// should.
void require_rule_on(Cell cell, const Rule& rule);

/// How many points there would be along each factor of the cell, if they are a grid with the last
/// varying fastest. If they cannot be, it is just their count.
std::vector<int> grid_extents(const Points& points, Cell cell);

/// Makes each value that is within round-off of a whole number that number. Round-off is relative
/// to the largest value, or to 1.
void snap(std::vector<double>& values);

}  // namespace gemcut::forms
