// A toolkit's part: a mesh of a box, and the numbering of DoFs on it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <gemcut/assembly.hpp>

namespace demo {

using Point = std::array<double, 3>;
using Indices = std::vector<std::int32_t>;

/// The nodes of a scalar element, or the DoFs of a vector-valued one.
struct Numbering {
  Indices cells;              ///< A row for each cell.
  std::vector<Point> points;  ///< Where each is, if the element is Lagrange's.
  std::int64_t count() const { return std::ssize(points); }
  /// Those whose points satisfy `wanted`, each as `copies` DoFs.
  Indices where(const std::function<bool(const Point&)>& wanted, int copies = 1) const;
};

class Box {
 public:
  /// The image under `map` of the unit interval, square or cube, with `counts` steps along each
  /// axis. If `shuffled`, vertices and cells are in a random order.
  Box(gemcut::forms::Cell cell, std::array<int, 3> counts, const std::function<Point(Point)>& map,
      bool shuffled = false);

  /// It refers to `coordinates`, and has the exterior and the interior facets.
  gemcut::assembly::Domain domain() const;

  Numbering number(int degree,
                   gemcut::forms::Family family = gemcut::forms::Family::lagrange) const;

  gemcut::forms::Mesh mesh;
  std::vector<double> coordinates;
  Indices vertices;  ///< A row for each cell.
  Indices exterior_facets, interior_facets;

 private:
  /// The sorted vertices of an entity of a cell.
  Indices key(std::size_t cell, const std::vector<int>& corners) const;
  std::size_t cell_count() const { return vertices.size() / mesh.node_count(); }
  void find_facets();
};

/// The Lagrange basis at some points, as (1 + dimension, points, DoFs): values, then derivatives.
std::vector<double> tabulate_lagrange(gemcut::forms::Cell cell, int degree,
                                      const gemcut::forms::Points& points);

/// The Lagrange nodes of a hexahedron, ordered by x, then y, then z.
std::vector<int> lattice_order(int degree);

}  // namespace demo
