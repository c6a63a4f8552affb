// A site: a set of points on the cell, or on an entity of it that is named at run time.
#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <gemcut/forms/site.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/table.hpp>

namespace gemcut::forms {
namespace {

double round_off_in(const std::vector<double>& values) {
  constexpr double units_in_the_last_place = 32;
  double largest = 1;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return units_in_the_last_place * std::numeric_limits<double>::epsilon() * largest;
}

/// Keeps only the first slice along an axis, if the others repeat it. `inner` is that axis's
/// stride.
bool drop_if_constant(std::vector<double>& values, std::size_t extent, std::size_t inner,
                      double tolerance) {
  std::vector<double> first;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t position = k / inner % extent;
    if (std::abs(values[k] - values[k - position * inner]) > tolerance) return false;
    if (position == 0) first.push_back(values[k]);
  }
  values = std::move(first);
  return true;
}

}  // namespace

void snap(std::vector<double>& values) {
  const double tolerance = round_off_in(values);
  for (double& value : values) {
    if (std::abs(value - std::round(value)) <= tolerance) value = std::round(value) + 0.0;
  }
}

std::vector<int> grid_extents(const Points& points, Cell cell) {
  if (cell == Cell::prism) {
    int layers = 1;
    while (layers < points.count && points.at(layers, 0) == points.at(0, 0) &&
           points.at(layers, 1) == points.at(0, 1)) {
      ++layers;
    }
    if (layers > 1 && points.count % layers == 0) return {points.count / layers, layers};
  } else if (is_box(cell)) {
    const auto side = static_cast<int>(std::lround(std::pow(points.count, 1.0 / points.dimension)));
    if (side > 1 && std::pow(side, points.dimension) == points.count) {
      return std::vector<int>(points.dimension, side);
    }
  }
  return {points.count};
}

void require_rule_on(Cell cell, const Rule& rule) {
  const auto& [points, weights] = rule;
  if (const auto needed = std::int64_t{points.count} * points.dimension;
      std::ssize(points.coordinates) != needed) {
    throw InputError(fmt::format("{} points of dimension {} need {} coordinates, not {}",
                                 points.count, points.dimension, needed,
                                 points.coordinates.size()));
  }
  if (points.dimension != dimension_of(cell) || std::ssize(weights) != points.count) {
    throw InputError(fmt::format(
        "a rule or quadrature element on the {} needs points of dimension {}, and a "
        "weight for each; it has {} of dimension {}, and {} weights",
        name_of(cell), dimension_of(cell), points.count, points.dimension, weights.size()));
  }
}

Site::Site(Cell cell, PassedPoints& passed)
    : cell(cell),
      entity_cell(cell),
      rule(make_rule(cell, 0)),
      indices{passed.index()},
      passed(&passed) {}

Site::Site(Cell cell, Cell entity_cell, Rule rule, std::optional<Selectors> selectors, bool by_axis)
    : cell(cell), entity_cell(entity_cell), rule(std::move(rule)), selectors(std::move(selectors)) {
  const Points& points = this->rule.points;
  require_rule_on(entity_cell, this->rule);
  if (points.count < 1) throw InputError("there are no points to evaluate at");
  if (!by_axis) {
    indices.emplace_back(points.count, "q");
    return;
  }
  for (const int extent : grid_extents(points, entity_cell)) {
    indices.emplace_back(extent, fmt::format("q{}", indices.size()));
  }
}

std::vector<std::pair<int, int>> Site::placements() const {
  const std::vector<Cell> shapes = entity_cells(cell, dimension_of(entity_cell));
  const int permutations = selectors && selectors->permutation ? permutation_count(entity_cell) : 1;
  const auto usable = static_cast<int>(std::ranges::find(shapes, entity_cell) - shapes.begin());
  std::vector<std::pair<int, int>> all;
  for (int entity = 0; entity < std::ssize(shapes); ++entity) {
    for (int permutation = 0; permutation < permutations; ++permutation) {
      all.emplace_back(shapes[entity] == entity_cell ? entity : usable, permutation);
    }
  }
  return all;
}

gem::Expr Site::table(Side side, const gem::Indices& axes,
                      const std::function<std::vector<double>(int, int)>& at) const {
  gem::Exprs subscripts;
  const auto select = [&](const gem::Expr& array) {
    subscripts.push_back(gem::cast(array(side == Side::minus ? 1 : 0), gem::DType::int64));
  };
  if (selectors) select(selectors->entity);
  if (selectors && selectors->permutation) select(*selectors->permutation);
  subscripts.append_range(axes);
  const gem::Shape shape = gem::shape_of_axes(subscripts);
  gem::require_table_size(shape);

  std::vector<double> values;
  for (const auto& [entity, permutation] : placements()) {
    const std::vector<double> slice = at(entity, permutation);
    values.append_range(slice);
  }
  snap(values);
  const double tolerance = round_off_in(values);
  std::size_t inner = 1;
  for (auto axis = std::ssize(subscripts); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(*shape[axis].as_integer());
    const bool may_drop = gem::includes(indices, subscripts[axis].free_indices());
    if (may_drop && drop_if_constant(values, extent, inner, tolerance)) {
      subscripts.erase(subscripts.begin() + axis);
    } else {
      inner *= extent;
    }
  }
  return gem::make_table(subscripts, values, gem::DType::float64);
}

gem::Expr Site::weights() const {
  if (passed != nullptr) return passed->weight();
  return gem::make_table({indices.begin(), indices.end()}, rule.weights, gem::DType::float64);
}

}  // namespace gemcut::forms
