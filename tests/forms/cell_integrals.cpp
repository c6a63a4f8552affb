// Integrals over cells, against closed forms and patch tests.
#include <cmath>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_cell_integrals {
namespace {

using namespace forms;

double ramp(const Point& x) { return 0.4 + x[0] - 0.5 * x[1] + 0.25 * x[2]; }

/// The square of the length of the gradient of `ramp`.
double slope_squared(int dimension) { return std::array{1.0, 1.25, 1.3125}[dimension - 1]; }

double energy(const Reals& matrix, const Reals& x) { return times(times(matrix, x), x)[0]; }

TEST_CASE("Linear elements on the reference triangle have the textbook's tensors", "[forms]") {
  const SampleCell cell{Cell::triangle, unmoved};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(1)});
  CHECK(distance(cell.tensor(24 * u * v * dx), {2, 1, 1, 1, 2, 1, 1, 1, 2}) < 1e-14);
  CHECK(distance(cell.tensor(2 * inner(grad(u), grad(v)) * dx), {2, -1, -1, -1, 1, 0, -1, 0, 1}) <
        1e-14);
  CHECK(distance(cell.tensor(6 * Dx(u, 0) * v * dx), {-1, 1, 0, -1, 1, 0, -1, 1, 0}) < 1e-14);
  CHECK(distance(cell.tensor(24 * coordinate(cell.mesh)[0] * v * dx), {1, 2, 1}) < 1e-14);
  CHECK(cell.value(1 * dx(cell.mesh)) == Approx(0.5));
}

TEST_CASE("Lagrange elements give the energy of a polynomial on every cell", "[forms]") {
  const Cell shape = GENERATE(from_range(all_cells));
  const int degree = GENERATE(1, 2, 3);
  CAPTURE(name_of(shape), degree);
  const SampleCell cell{shape};
  const Variant variant = shape == Cell::pyramid ? Variant::equispaced : Variant::standard;
  const Space V{cell.mesh, lagrange(degree, {.variant = variant})};
  const auto [u, v] = arguments(V);
  const Coefficient kappa{Space{cell.mesh, lagrange(1)}, "kappa"};
  const Constant c{"c"};
  const Reals matrix = cell.tensor((kappa * inner(grad(u), grad(v)) + c * u * v) * dx,
                                   {{kappa, cell.dofs(kappa.space(), {ramp})}, {c, 3.0}});
  const auto f = [&](const Point& x) { return std::pow(ramp(x), degree); };
  const double expected = cell.integral([&](const Point& x) {
    const double derivative = degree * std::pow(ramp(x), degree - 1);
    return ramp(x) * derivative * derivative * slope_squared(dimension_of(shape)) + 3 * f(x) * f(x);
  });
  CHECK(distance({energy(matrix, cell.dofs(V, {f}))}, {expected}) < 1e-11);
  CHECK(distance(matrix, transposed(matrix, V.dof_count())) < 1e-13);
}

TEST_CASE("Curved cells pass the patch test", "[forms]") {
  const Cell shape = GENERATE(from_range(all_cells));
  CAPTURE(name_of(shape));
  const SampleCell cell{shape, bent, 2};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Reals matrix = cell.tensor(inner(grad(u), grad(v)) * dx({.degree = 5}));
  CHECK(distance({energy(matrix, cell.dofs(V, {ramp}))},
                 {slope_squared(dimension_of(shape)) * cell.volume()}) < 1e-11);
  CHECK(distance(times(matrix, Reals(V.dof_count(), 1)), Reals(V.dof_count())) < 1e-12);
}

TEST_CASE("Elasticity gives a rigid motion no force, and a stretch its energy", "[forms]") {
  const SampleCell cell{GENERATE(Cell::tetrahedron, Cell::hexahedron)};
  const Space V{cell.mesh, vector(lagrange(1))};
  const auto [u, v] = arguments(V);
  const Constant moduli{"moduli", {2}};
  const Expr stress = 2 * moduli[0] * sym(grad(u)) + moduli[1] * div(u) * identity(3);
  const Reals matrix = cell.tensor(inner(stress, grad(v)) * dx, {{moduli, Reals{2, 5}}});
  const Reals rigid = cell.dofs(
      V, {[](auto& x) { return 1 + x[1] - 2 * x[2]; }, [](auto& x) { return 3 * x[2] - x[0]; },
          [](auto& x) { return 2 * x[0] - 3 * x[1]; }});
  CHECK(distance(times(matrix, rigid), Reals(V.dof_count())) < 1e-12);
  const Reals stretch = cell.dofs(V, {[](auto& x) { return x[0]; }});
  CHECK(energy(matrix, stretch) == Approx((2 * 2 + 5) * cell.volume()));
}

TEST_CASE("A DoF ordering permutes the tensor and the coordinates", "[forms]") {
  const Cell shape = GENERATE(Cell::triangle, Cell::quadrilateral, Cell::hexahedron);
  const auto matrix_for = [&](const std::vector<int>& ordering) {
    const Element element = lagrange(2, {.dof_ordering = ordering});
    const SampleCell cell{Mesh{shape, element}, bent};
    const auto [u, v] = arguments(Space{cell.mesh, element});
    return cell.tensor((inner(grad(u), grad(v)) + Dx(u, 0) * v) * dx);
  };
  const Reals plain = matrix_for({});
  const int size = Mesh{shape, 2}.node_count();
  std::vector<int> ordering(size);
  for (int k = 0; k < size; ++k) ordering[k] = (5 * k + 2) % size;
  Reals expected(plain.size());
  for (int k = 0; k < size * size; ++k) {
    expected[ordering[k / size] * size + ordering[k % size]] = plain[k];
  }
  CHECK(distance(matrix_for(ordering), expected) < 1e-12);
}

TEST_CASE("Spaces that differ only in their DoF orderings are different", "[forms]") {
  const Mesh mesh{Cell::triangle};
  CHECK(Space{mesh, lagrange(1, {.dof_ordering = {1, 0, 2}})} !=
        Space{mesh, lagrange(1, {.dof_ordering = {0, 2, 1}})});
  CHECK(Space{mesh, lagrange(1)} == Space{mesh, lagrange(1)});
}

TEST_CASE("The rows of a matrix go with the test function", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space rows{cell.mesh, lagrange(1)}, columns{cell.mesh, lagrange(2)};
  const Reals matrix = cell.tensor(Dx(trial_function(columns), 0) * test_function(rows) * dx);
  const Reals square = cell.dofs(columns, {[](auto& x) { return x[0] * x[0]; }});
  CHECK(times(times(matrix, square), cell.dofs(rows, {ramp}))[0] ==
        Approx(cell.integral([](auto& x) { return 2 * x[0] * ramp(x); })));
}

TEST_CASE("A reflected cell has a positive volume", "[forms]") {
  const SampleCell cell{Cell::triangle, [](const Point& X) { return Point{2 * X[1], 3 * X[0]}; }};
  CHECK(cell.value(1 * dx(cell.mesh)) == Approx(3));
  CHECK(distance(cell.at_probe(geometry(Quantity::jacobian_determinant, cell.mesh)), {-6}) < 1e-14);
}

TEST_CASE("On a surface, areas and gradients are the surface's", "[forms]") {
  const SampleCell cell{Mesh{Cell::triangle, 1, 3},
                        [](const Point& X) { return Point{2 * X[0], 3 * X[1], 4 * X[1]}; }};
  const Coefficient height{Space{cell.mesh, lagrange(1)}};
  CHECK(cell.value(1 * dx(cell.mesh)) == Approx(5));
  CHECK(distance(cell.at_probe(grad(height), {{height, Reals{0, 0, 4}}}), {0, 0.48, 0.64}) < 1e-14);
}

TEST_CASE("Each integral has its own quadrature rule", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const Expr cube = pow(coordinate(cell.mesh)[0], 3);
  const Rule custom{{1, 1, {0.1}}, {2}};
  CHECK(cell.value(cube * dx) == Approx(0.25));
  CHECK(cell.value(cube * dx({.degree = 1})) == Approx(0.125));
  CHECK(cell.value(cube * dx({.degree = 3, .scheme = Scheme::gll})) == Approx(0.25));
  CHECK(cell.value(cube * dx({.scheme = Scheme::vertex}) - cube * dx({.rule = custom})) ==
        Approx(0.5 - 0.002));
}

TEST_CASE("A form's parts are its integrals by type and subdomain", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const Expr x = coordinate(cell.mesh)[0];
  Form form = x * dx + 2 * x * dx(1, 4);
  form += 4 * x * dx(4) + x * ds;
  using Parts = std::vector<std::pair<IntegralType, int>>;
  const auto in_cell = IntegralType::cell;
  CHECK(form.parts() == Parts{{in_cell, everywhere},
                              {in_cell, 1},
                              {in_cell, 4},
                              {IntegralType::exterior_facet, everywhere}});
  CHECK(cell.value(form.part(in_cell)) == Approx(0.5));
  CHECK(cell.value(form.part(in_cell, 4)) == Approx(3));
}

TEST_CASE("An estimate of thousands of points is warned of", "[forms]") {
  const SampleCell cell{Cell::hexahedron, unmoved};
  std::string warnings;
  const Options options{.warn = [&](const std::string& text) { warnings += text; }};
  const Form form = pow(coordinate(cell.mesh)[0], 20) * dx;
  CHECK(distance(cell.tensor(form, {}, {}, options), {1.0 / 21}) < 1e-13);
  CHECK(occurrences(warnings, "dx({.degree = 4})") == 1);
}

TEST_CASE("Sizes of cells are those of elementary geometry", "[forms]") {
  const SampleCell cell{Cell::triangle, [](const Point& X) { return Point{3 * X[0], 4 * X[1]}; }};
  const Mesh& mesh = cell.mesh;
  const Expr sizes = as_vector({cell_volume(mesh), cell_diameter(mesh), circumradius(mesh),
                                geometry(Quantity::min_cell_edge_length, mesh)});
  CHECK(distance(cell.at_probe(sizes), {6, 5, 2.5, 3}) < 1e-14);
}

TEST_CASE("The volume of a curved cell is its integral", "[forms]") {
  const SampleCell cell{GENERATE(Cell::triangle, Cell::hexahedron), bent, 2};
  CHECK(distance(cell.at_probe(cell_volume(cell.mesh)), {cell.volume()}) < 1e-13);
}

TEST_CASE("A cell average may hold coefficients and arguments", "[forms]") {
  const SampleCell cell{Cell::triangle, bent, 2};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V};
  const Reals values = cell.dofs(V, {ramp});
  const double mean = cell.integral(ramp) / cell.volume();
  CHECK(distance(cell.at_probe(cell_avg(w), {{w, values}}), {mean}) < 1e-13);
  CHECK(energy(cell.tensor(cell_avg(u) * v * dx), values) == Approx(mean * mean * cell.volume()));
  CHECK(energy(cell.tensor(cell_avg(u) * cell_avg(v) * dx), values) ==
        Approx(mean * mean * cell.volume()));
  CHECK(energy(cell.tensor(cell_avg(u * v) * dx), values) ==
        Approx(cell.integral([](auto& x) { return ramp(x) * ramp(x); })));
}

}  // namespace
}  // namespace gemcut::test::forms_cell_integrals
