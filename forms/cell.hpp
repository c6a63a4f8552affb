// Reference cells, with Basix's geometry and numbering.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gemcut::forms {

/// The values are those of Basix and UFCx.
enum class Cell : std::uint8_t {
  point,
  interval,
  triangle,
  tetrahedron,
  quadrilateral,
  hexahedron,
  prism,
  pyramid,
};

/// Points in a reference cell.
struct Points {
  int dimension = 0;
  int count = 0;
  std::vector<double> coordinates{};  ///< Shape (count, dimension).

  double at(int point, int axis) const {
    return coordinates[std::size_t(point) * dimension + axis];
  }
  bool operator==(const Points&) const = default;
};

std::string_view name_of(Cell cell);
/// "a triangle" or "an interval", for a message.
std::string with_article(Cell cell);
int dimension_of(Cell cell);
inline bool is_simplex(Cell cell) { return cell <= Cell::tetrahedron; }
inline bool is_box(Cell cell) { return cell == Cell::quadrilateral || cell == Cell::hexahedron; }
double volume_of(Cell cell);
Points vertices_of(Cell cell);

/// The vertices of each entity of one dimension.
std::vector<std::vector<int>> entities_of(Cell cell, int dimension);

/// The shape of each entity of one dimension.
std::vector<Cell> entity_cells(Cell cell, int dimension);

/// The unit normal of each facet, pointing out.
Points facet_normals(Cell cell);

/// For each facet, whether the normal that its vertex order gives points in.
std::vector<bool> facet_orientations(Cell cell);

/// In how many ways a facet of this shape can lie on its neighbour.
int permutation_count(Cell facet);

/// Points of an entity's own reference cell, permuted, then placed on that entity of `cell`.
/// A permutation is `2 * rotations + reflections`, as in UFCx.
Points place_on_entity(const Points& points, Cell cell, int entity, int permutation);

}  // namespace gemcut::forms
