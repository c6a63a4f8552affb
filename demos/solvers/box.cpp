// A toolkit's part: a mesh of a box, and the numbering of DoFs on it.
#include "box.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include <basix/finite-element.h>

namespace demo {
namespace {

using namespace gemcut::forms;

/// The cells that fill a cube, by its corners. Bit k of a corner is its coordinate k.
std::vector<std::vector<int>> cells_of_a_cube(Cell cell) {
  if (cell == Cell::triangle) return {{0, 1, 3}, {0, 2, 3}};
  if (cell == Cell::prism) return {{0, 1, 3, 4, 5, 7}, {0, 2, 3, 4, 6, 7}};
  if (cell == Cell::tetrahedron) {
    return {{0, 1, 3, 7}, {0, 5, 1, 7}, {0, 3, 2, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 6, 4, 7}};
  }
  std::vector<int> corners(std::size_t{1} << dimension_of(cell));
  std::ranges::iota(corners, 0);
  return {corners};
}

basix::FiniteElement<double> make_element(Cell cell, int degree, Family family = Family::lagrange) {
  using Variant = basix::element::lagrange_variant;
  return basix::create_element<double>(
      static_cast<basix::element::family>(family), static_cast<basix::cell::type>(cell), degree,
      family == Family::lagrange ? Variant::gll_warped : Variant::legendre,
      basix::element::dpc_variant::unset, false);
}

}  // namespace

Indices Numbering::where(const std::function<bool(const Point&)>& wanted, int copies) const {
  Indices dofs;
  for (std::int32_t dof = 0; dof < copies * count(); ++dof) {
    if (wanted(points[dof / copies])) dofs.push_back(dof);
  }
  return dofs;
}

Box::Box(Cell cell, std::array<int, 3> counts, const std::function<Point(Point)>& map,
         bool shuffled)
    : mesh(cell) {
  const int dimension = dimension_of(cell);
  std::fill(counts.begin() + dimension, counts.end(), 0);
  const std::array strides{1, counts[0] + 1, (counts[0] + 1) * (counts[1] + 1)};
  Indices numbers(std::size_t(strides[2]) * (counts[2] + 1));
  std::ranges::iota(numbers, 0);
  std::mt19937 random;
  if (shuffled) std::ranges::shuffle(numbers, random);

  coordinates.resize(numbers.size() * dimension);
  std::vector<Indices> cells;
  for (int k = 0; k < std::ssize(numbers); ++k) {
    Point unit{};
    for (int axis = 0; axis < dimension; ++axis) {
      unit[axis] = double(k / strides[axis] % (counts[axis] + 1)) / counts[axis];
    }
    std::copy_n(map(unit).begin(), dimension, &coordinates[std::size_t(numbers[k]) * dimension]);
    if (std::ranges::contains(unit, 1.0)) continue;
    for (const std::vector<int>& corners : cells_of_a_cube(cell)) {
      Indices& own = cells.emplace_back();
      for (const int c : corners) {
        own.push_back(numbers[k + (c & 1) + (c >> 1 & 1) * strides[1] + (c >> 2) * strides[2]]);
      }
      if (shuffled && is_simplex(cell)) std::ranges::shuffle(own, random);
    }
  }
  if (shuffled) std::ranges::shuffle(cells, random);
  for (const Indices& own : cells) vertices.append_range(own);
  find_facets();
}

Indices Box::key(std::size_t cell, const std::vector<int>& corners) const {
  Indices sorted;
  for (const int corner : corners) sorted.push_back(vertices[cell * mesh.node_count() + corner]);
  std::ranges::sort(sorted);
  return sorted;
}

void Box::find_facets() {
  const auto facets = entities_of(mesh.cell(), mesh.dimension() - 1);
  std::map<Indices, Indices> sides;
  for (std::int32_t cell = 0; cell < std::int64_t(cell_count()); ++cell) {
    for (int f = 0; f < std::ssize(facets); ++f) {
      Indices& known = sides[key(cell, facets[f])];
      known.insert(known.end(), {cell, f});
    }
  }
  for (const auto& [facet, pairs] : sides) {
    Indices& list = pairs.size() == 2 ? exterior_facets : interior_facets;
    list.append_range(pairs);
  }
}

gemcut::assembly::Domain Box::domain() const {
  return gemcut::assembly::Domain{mesh, coordinates, vertices}
      .set_entities(IntegralType::exterior_facet, exterior_facets)
      .set_entities(IntegralType::interior_facet, interior_facets)
      .set_orientations(gemcut::assembly::orientations_of(mesh.cell(), vertices));
}

Numbering Box::number(int degree, Family family) const {
  const auto element = make_element(mesh.cell(), degree, family);
  const auto& [nodes, shape] = element.points();
  const int dimension = mesh.dimension();
  const std::vector<double> weights =
      tabulate_lagrange(mesh.cell(), 1, {dimension, static_cast<int>(shape[0]), nodes});
  const auto orientations = gemcut::assembly::orientations_of(mesh.cell(), vertices);
  std::vector<std::pair<std::vector<int>, std::vector<int>>> entities;  // Corners, and DoFs.
  for (int d = 0; d <= dimension; ++d) {
    std::size_t e = 0;
    for (const auto& corners : entities_of(mesh.cell(), d)) {
      entities.emplace_back(corners, element.entity_dofs()[d][e++]);
    }
  }

  Numbering numbering;
  std::map<Indices, std::int32_t> first_dofs;
  for (std::size_t cell = 0; cell < cell_count(); ++cell) {
    Indices dofs(element.dim());
    for (const auto& [corners, own] : entities) {
      const auto [first, is_new] = first_dofs.try_emplace(key(cell, corners), numbering.count());
      if (is_new) numbering.points.resize(numbering.points.size() + own.size());
      for (int k = 0; k < std::ssize(own); ++k) dofs[own[k]] = first->second + k;
    }
    if (element.dof_transformations_are_permutations()) {
      element.permute_inv(dofs, orientations[cell]);
    }
    numbering.cells.append_range(dofs);

    const std::size_t corners = mesh.node_count();
    for (std::size_t k = 0; family == Family::lagrange && k < dofs.size(); ++k) {
      Point& point = numbering.points[dofs[k]] = {};
      for (std::size_t c = 0; c < corners * dimension; ++c) {
        const std::size_t vertex = vertices[cell * corners + c / dimension];
        point[c % dimension] +=
            weights[k * corners + c / dimension] * coordinates[vertex * dimension + c % dimension];
      }
    }
  }
  return numbering;
}

std::vector<double> tabulate_lagrange(Cell cell, int degree, const Points& points) {
  const std::array shape{std::size_t(points.count), std::size_t(points.dimension)};
  return make_element(cell, degree).tabulate(1, points.coordinates, shape).first;
}

std::vector<int> lattice_order(int degree) {
  const std::vector<double> x = make_element(Cell::hexahedron, degree).points().first;
  std::vector<int> order(x.size() / 3);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t k) {
    return std::array{std::lround(1e6 * x[3 * k]), std::lround(1e6 * x[3 * k + 1]),
                      std::lround(1e6 * x[3 * k + 2])};
  });
  return order;
}

}  // namespace demo
