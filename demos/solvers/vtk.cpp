// Writes a Lagrange function in VTK's legacy format.
#include "vtk.hpp"

#include <fmt/os.h>
#include <fmt/ranges.h>

namespace demo {
namespace {

/// VTK's cells, by the numbers of a cell's nodes. A hexahedron is cut at its nodes.
std::vector<std::vector<int>> pieces_of(gemcut::forms::Cell cell, int degree) {
  if (cell == gemcut::forms::Cell::tetrahedron) return {{0, 1, 2, 3, 9, 6, 8, 7, 5, 4}};
  const std::vector<int> order = lattice_order(degree);
  const int y = degree + 1, x = y * y;
  std::vector<std::vector<int>> pieces;
  for (int k = 0; k < degree * x; ++k) {
    if (k % y == degree || k / y % y == degree) continue;
    std::vector<int>& piece = pieces.emplace_back();
    for (const int step : {0, x, x + y, y, 1, x + 1, x + y + 1, y + 1}) {
      piece.push_back(order[k + step]);
    }
  }
  return pieces;
}

}  // namespace

void write_vtk(const std::filesystem::path& path, gemcut::forms::Cell cell, int degree,
               const Numbering& nodes, const char* name, std::span<const double> values) {
  const bool is_box = gemcut::forms::is_box(cell);
  const auto pieces = pieces_of(cell, degree);
  const std::size_t per_cell = is_box ? (degree + 1) * (degree + 1) * (degree + 1) : 10;
  const std::size_t count = nodes.cells.size() / per_cell * pieces.size();

  auto file = fmt::output_file(path.string());
  file.print("# vtk DataFile Version 3.0\n{}\nASCII\nDATASET UNSTRUCTURED_GRID\n", name);
  file.print("POINTS {} double\n", nodes.count());
  for (const Point& point : nodes.points) file.print("{}\n", fmt::join(point, " "));
  file.print("CELLS {} {}\n", count, count * (1 + pieces[0].size()));
  for (std::size_t first = 0; first < nodes.cells.size(); first += per_cell) {
    for (const std::vector<int>& piece : pieces) {
      file.print("{}", piece.size());
      for (const int node : piece) file.print(" {}", nodes.cells[first + node]);
      file.print("\n");
    }
  }
  constexpr int hexahedron = 12, quadratic_tetrahedron = 24;
  file.print("CELL_TYPES {}\n{}\n", count,
             fmt::join(std::vector(count, is_box ? hexahedron : quadratic_tetrahedron), "\n"));
  file.print("POINT_DATA {}\n", nodes.count());
  if (std::ssize(values) == nodes.count()) {
    file.print("SCALARS {} double\nLOOKUP_TABLE default\n", name);
  } else {
    file.print("VECTORS {} double\n", name);
  }
  file.print("{}\n", fmt::join(values, "\n"));
  fmt::print("  Wrote {}\n", path.string());
}

}  // namespace demo
