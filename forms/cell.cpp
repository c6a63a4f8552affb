// Reference cells, with Basix's geometry and numbering.
#include <array>
#include <utility>

#include <basix/cell.h>

#include <gemcut/forms/cell.hpp>

namespace gemcut::forms {
namespace {

basix::cell::type basix_type(Cell cell) { return static_cast<basix::cell::type>(cell); }

Points to_points(std::pair<std::vector<double>, std::array<std::size_t, 2>> array) {
  return {static_cast<int>(array.second[1]), static_cast<int>(array.second[0]),
          std::move(array.first)};
}

void permute(std::array<double, 3>& point, Cell facet, int permutation) {
  auto& [x, y, z] = point;
  for (int rotation = 0; rotation < permutation / 2; ++rotation) {
    x = std::exchange(y, facet == Cell::triangle ? 1 - x - y : 1 - x);
  }
  if (permutation % 2 == 0) return;
  x = facet == Cell::interval ? 1 - x : std::exchange(y, x);
}

}  // namespace

std::string_view name_of(Cell cell) {
  constexpr std::array names{"point",         "interval",   "triangle", "tetrahedron",
                             "quadrilateral", "hexahedron", "prism",    "pyramid"};
  return names.at(std::to_underlying(cell));
}

std::string with_article(Cell cell) {
  return (cell == Cell::interval ? "an " : "a ") + std::string{name_of(cell)};
}

int dimension_of(Cell cell) { return basix::cell::topological_dimension(basix_type(cell)); }

double volume_of(Cell cell) {
  return cell == Cell::point ? 1 : basix::cell::volume<double>(basix_type(cell));
}

Points vertices_of(Cell cell) {
  return cell == Cell::point ? Points{0, 1}
                             : to_points(basix::cell::geometry<double>(basix_type(cell)));
}

std::vector<std::vector<int>> entities_of(Cell cell, int dimension) {
  return basix::cell::topology(basix_type(cell)).at(dimension);
}

std::vector<Cell> entity_cells(Cell cell, int dimension) {
  std::vector<Cell> cells;
  const auto types = basix::cell::subentity_types(basix_type(cell));
  for (const auto type : types.at(dimension)) cells.push_back(static_cast<Cell>(type));
  return cells;
}

Points facet_normals(Cell cell) {
  return to_points(basix::cell::facet_outward_normals<double>(basix_type(cell)));
}

std::vector<bool> facet_orientations(Cell cell) {
  return basix::cell::facet_orientations(basix_type(cell));
}

int permutation_count(Cell facet) {
  return dimension_of(facet) < 2 ? dimension_of(facet) + 1 : 2 * vertices_of(facet).count;
}

Points place_on_entity(const Points& points, Cell cell, int entity, int permutation) {
  const Points vertices = vertices_of(cell);
  if (points.dimension == vertices.dimension) return points;
  const std::vector<int> corners = entities_of(cell, points.dimension).at(entity);
  const Cell shape = entity_cells(cell, points.dimension).at(entity);
  Points placed{vertices.dimension, points.count};
  for (int p = 0; p < points.count; ++p) {
    std::array<double, 3> local{};
    for (int k = 0; k < points.dimension; ++k) local.at(k) = points.at(p, k);
    permute(local, shape, permutation);
    for (int axis = 0; axis < vertices.dimension; ++axis) {
      const double origin = vertices.at(corners[0], axis);
      double x = origin;
      for (int k = 0; k < points.dimension; ++k) {
        x += local.at(k) * (vertices.at(corners[k + 1], axis) - origin);
      }
      placed.coordinates.push_back(x);
    }
  }
  return placed;
}

}  // namespace gemcut::forms
