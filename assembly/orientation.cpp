// An edge runs from its lower vertex. A face starts at its lowest, towards the lower neighbour.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/assembly/orientation.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {
namespace {

std::vector<std::vector<int>> faces_of(forms::Cell cell) {
  return dimension_of(cell) == 3 ? entities_of(cell, 2) : std::vector<std::vector<int>>{};
}

}  // namespace

int orientation_bit_count(forms::Cell cell) {
  if (dimension_of(cell) < 2) return 0;
  return static_cast<int>(3 * faces_of(cell).size() + entities_of(cell, 1).size());
}

std::vector<std::uint32_t> orientations_of(forms::Cell cell, const Buffer& cell_vertices) {
  const std::vector<std::int32_t> all = checked_indices(cell_vertices, max_count, "the vertices");
  const auto width = static_cast<std::size_t>(vertices_of(cell).count);
  if (all.size() % width != 0 || (cell_vertices.rows > 1 && cell_vertices.columns > 1 &&
                                  cell_vertices.columns != std::int64_t(width))) {
    throw InputError(fmt::format("the vertices must have rows of {} entries", width));
  }
  std::vector<std::uint32_t> orientations(all.size() / width);
  if (dimension_of(cell) < 2) return orientations;

  std::vector<std::vector<int>> rims = faces_of(cell);
  for (std::vector<int>& rim : rims) {
    if (rim.size() == 4) std::swap(rim[2], rim[3]);
  }
  const auto edges = entities_of(cell, 1);
  const std::int32_t* vertices = all.data();
  for (std::uint32_t& bits : orientations) {
    const auto number = [&](int vertex) { return vertices[vertex]; };
    std::size_t position = 0;
    for (const std::vector<int>& rim : rims) {
      const std::size_t n = rim.size();
      const std::size_t lowest = std::ranges::min_element(rim, {}, number) - rim.begin();
      const bool reflects = number(rim[(lowest + 1) % n]) > number(rim[(lowest + n - 1) % n]);
      const std::size_t rotations = reflects ? lowest : (n - lowest) % n;
      bits |= static_cast<std::uint32_t>(2 * rotations + (reflects ? 1 : 0)) << position;
      position += 3;
    }
    for (const std::vector<int>& edge : edges) {
      bits |= (number(edge[0]) > number(edge[1]) ? 1U : 0U) << position++;
    }
    vertices += width;
  }
  return orientations;
}

}  // namespace gemcut::assembly
