// Integrals over facets, ridges and vertices.
#include <algorithm>
#include <cmath>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_entity_integrals {
namespace {

using namespace forms;

double saddle(const Point& x) { return 1 + x[0] * x[0] - 2 * x[1] * x[2] + x[1] + 3 * x[2]; }

Point stretched(const Point& X) { return {3 * X[0], 4 * X[1], 2 * X[2]}; }

TEST_CASE("The divergence theorem holds on every cell, flat or curved", "[forms]") {
  const Cell shape = GENERATE(from_range(all_cells));
  const bool curved = GENERATE(false, true);
  CAPTURE(name_of(shape), curved);
  const SampleCell cell{shape, curved ? bent : sheared, curved ? 2 : 1};
  const Expr x = coordinate(cell.mesh), n = facet_normal(cell.mesh);
  const double flux = cell.over_boundary(x[0] * dot(x, n) * ds({.degree = 8}));
  const double source = cell.integral([&](auto& p) { return (dimension_of(shape) + 1) * p[0]; });
  CHECK(distance({flux}, {source}) < 1e-12);
}

TEST_CASE("A facet's mass matrix couples only its own DoFs", "[forms]") {
  const SampleCell cell{Cell::triangle, stretched};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(1)});
  CHECK(distance(cell.tensor(6 * u * v * ds, {}, {{0}}), {0, 0, 0, 0, 10, 5, 0, 5, 10}) < 1e-14);
  CHECK(distance(cell.tensor(6 * u * v * ds, {}, {{2}}), {6, 3, 0, 3, 6, 0, 0, 0, 0}) < 1e-14);
}

TEST_CASE("Areas and averages of facets are their integrals", "[forms]") {
  const SampleCell cell{GENERATE(Cell::triangle, Cell::quadrilateral), bent, 2};
  const Space V{cell.mesh, lagrange(2)};
  const Coefficient w{V};
  const Reals values = random_reals(V.dof_count());
  const Measure accurate = ds({.degree = 16});
  const int facets = cell.mesh.cell() == Cell::triangle ? 3 : 4;
  CHECK(cell.over_boundary(1 / facet_area(cell.mesh) * accurate) == Approx(facets).epsilon(1e-4));
  CHECK(cell.over_boundary(facet_avg(w) * accurate, {{w, values}}) ==
        Approx(cell.over_boundary(w * accurate, {{w, values}})).epsilon(1e-3));
}

TEST_CASE("Averages on a facet may hold arguments", "[forms]") {
  const SampleCell cell{Cell::triangle, stretched};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(1)});
  CHECK(distance(cell.tensor(facet_avg(u) * v * ds, {}, {{1}}), {1, 0, 1, 0, 0, 0, 1, 0, 1}) <
        1e-14);
  CHECK(distance(cell.tensor(3 * cell_avg(u) * v * ds, {}, {{1}}), {2, 2, 2, 0, 0, 0, 2, 2, 2}) <
        1e-14);
}

TEST_CASE("An interior facet's matrix has the plus cell's DoFs first", "[forms]") {
  const auto [u, v] = arguments(Space{Mesh{Cell::interval}, lagrange(1)});
  const Expr n = facet_normal(u.space().mesh());
  Reals matrix(16);
  const Reals coordinates{0, 1, 1, 3};
  compile(jump(u) * jump(v) * dS)(matrix, coordinates, {}, {{1}, {0}});
  CHECK(distance(matrix, {0, 0, 0, 0, 0, 1, -1, 0, 0, -1, 1, 0, 0, 0, 0, 0}) < 1e-14);
  compile(4 * dot(avg(grad(u)), jump(v, n)) * dS)(matrix, coordinates, {}, {{1}, {0}});
  CHECK(distance(matrix, {0, 0, 0, 0, -2, 2, -1, 1, 2, -2, 1, -1, 0, 0, 0, 0}) < 1e-14);
}

TEST_CASE("A smooth function has no jump under just the right permutation", "[forms]") {
  // The neighbour is the cell's mirror image in x = 0, with y and z swapped or reversed.
  struct Case {
    Cell shape;
    int plus_facet, minus_facet;
    CellMap neighbour;
  };
  const auto swapped = [](const Point& X) { return Point{-X[0], X[2], X[1]}; };
  const std::vector<Case> cases{
      {Cell::triangle, 1, 1, [](const Point& X) { return Point{-X[0], 1 - X[1]}; }},
      {Cell::tetrahedron, 1, 1, swapped},
      {Cell::tetrahedron, 1, 3, [](auto& X) { return Point{-X[2], X[1], 1 - X[0] - X[1]}; }},
      {Cell::hexahedron, 2, 2, [](const Point& X) { return Point{-X[0], X[2], 1 - X[1]}; }},
      {Cell::prism, 2, 2, swapped},
      {Cell::prism, 0, 4, [](const Point& X) { return Point{X[1], X[0], X[2] - 1}; }},
      {Cell::pyramid, 0, 0, [](const Point& X) { return Point{1 - X[1], X[0], -X[2]}; }}};
  for (const Case& c : cases) {
    CAPTURE(name_of(c.shape), c.minus_facet);
    const Mesh mesh{c.shape};
    const SampleCell first{mesh, sheared};
    const SampleCell second{mesh, [&](const Point& X) { return sheared(c.neighbour(X)); }};
    const Coefficient w{Space{mesh, lagrange(2)}};
    const Reals values = joined(first.dofs(w.space(), {saddle}), second.dofs(w.space(), {saddle}));
    const Cell facet = entity_cells(c.shape, mesh.dimension() - 1)[c.plus_facet];
    const Expr n = facet_normal(mesh), turn = plus(n) + minus(n);
    const Kernel kernel =
        compile((pow(jump(w), 2) + pow(jump(grad(w), n), 2) + dot(turn, turn)) * dS({.degree = 4}),
                {.entity_cell = facet});
    int continuous = 0;
    for (int permutation = 0; permutation < permutation_count(facet); ++permutation) {
      double jumps = 0;
      kernel(jumps, joined(first.coordinates, second.coordinates), {{w, values}},
             {{c.plus_facet}, {c.minus_facet, permutation}});
      continuous += int{jumps < 1e-20};
    }
    CHECK(continuous == 1);
  }
}

TEST_CASE("A vertex integral is the value at the vertex", "[forms]") {
  const SampleCell cell{Cell::quadrilateral, stretched};
  const Expr v = test_function(Space{cell.mesh, lagrange(1)}), x = coordinate(cell.mesh);
  CHECK(distance(cell.tensor((x[0] + x[1]) * v * dP, {}, {{3}}), {0, 0, 0, 7}) < 1e-14);
}

TEST_CASE("A ridge integral runs along an edge", "[forms]") {
  const SampleCell cell{Cell::tetrahedron, stretched};
  const Expr v = test_function(Space{cell.mesh, lagrange(1)});
  CHECK(distance(cell.tensor(2 * v * dr, {}, {{2}}), {0, 5, 5, 0}) < 1e-14);
  CHECK(cell.value(coordinate(cell.mesh)[2] * dr, {}, {{3}}) == Approx(2));
}

TEST_CASE("A function on a mesh of facets follows the facet's permutation", "[forms]") {
  const SampleCell cell{Cell::triangle, stretched};
  const Expr v = test_function(Space{cell.mesh, lagrange(1)});
  const Coefficient load{Space{Mesh{Cell::interval, 1, 2}, lagrange(1)}};
  const Form form = load * v * ds(cell.mesh);
  CHECK(distance(cell.tensor(form, {{load, Reals{2, 0}}}, {{2, 0}}), {2, 1, 0}) < 1e-14);
  CHECK(distance(cell.tensor(form, {{load, Reals{2, 0}}}, {{2, 1}}), {1, 2, 0}) < 1e-14);
}

}  // namespace
}  // namespace gemcut::test::forms_entity_integrals
