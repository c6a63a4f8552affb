// Functionals and vectors over a mesh have the values that calculus gives.
#include <numeric>

#include <Eigen/Core>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"

namespace gemcut::test::assembly_linear {
namespace {

using namespace forms;
using namespace assembly;

double cubic(const Point& x) { return x[0] * x[0] * x[0] + 1; }

TEST_CASE("Integrals over the cells and the boundary of the unit box", "[assembly]") {
  const Cell cell = GENERATE(Cell::interval, Cell::quadrilateral, Cell::tetrahedron, Cell::prism);
  const SampleMesh box{cell};
  const Dofs dofs = box.dofs(3);
  const Coefficient w{dofs.space()};
  const Reals values = box.interpolate(3, cubic);
  const Expr flux = dot(grad(w), facet_normal(box.mesh));
  CHECK(Functional{w * dx + 10 * flux * ds({.degree = 4}), box.whole, {{w, dofs, values}}}() ==
        Approx(1.25 + 30).epsilon(1e-12));
}

TEST_CASE("Continuous functions do not jump however cells lie on each other", "[assembly]") {
  const Cell cell = GENERATE(Cell::triangle, Cell::tetrahedron, Cell::hexahedron);
  const SampleMesh box{cell, 2};
  const Dofs nodal = box.dofs(3), edge = box.dofs(2, 1, Family::nedelec_first_kind);
  const Coefficient w{nodal.space()}, e{edge.space()};
  const Constant normal_part;
  const Reals w_values = random_reals(int(nodal.count())),
              e_values = random_reals(int(edge.count()));
  const Expr n = plus(facet_normal(box.mesh)),
             step = jump(e) - (1 - normal_part) * dot(jump(e), n) * n;
  double share = 0;
  const Functional jumps{(jump(w) * jump(w) + dot(step, step)) * dS({.degree = 3}),
                         box.whole,
                         {{w, nodal, w_values}, {e, edge, e_values}, {normal_part, share}}};
  CHECK(jumps() < 1e-22);
  share = 1;
  CHECK(jumps() > 1);
}

TEST_CASE("Subdomains come from markers or from lists", "[assembly]") {
  const SampleMesh box{Cell::interval, 1 + 16, false};
  Domain domain = box.whole;
  std::vector<int> markers(17, 4);
  markers[0] = 2;
  domain.set_markers(IntegralType::cell, markers);
  domain.set_entities(IntegralType::vertex, std::array{16, 1, 0, 0}, 5);
  const Expr x = coordinate(box.mesh)[0], one = 1;
  const double first = box.coordinates[1];
  CHECK(Functional{one * dx(box.mesh)(2) + 10 * one * dx(box.mesh)(4, 9) + (x + 100) * dP(5),
                   domain}() == Approx(first + 10 * (1 - first) + 201));
}

TEST_CASE("Any count of cells fills a vector", "[assembly]") {
  const int count = GENERATE(1, 7, 8, 9, 33, 20'001);
  const SampleMesh box{Cell::interval, count};
  const Dofs dofs = box.dofs(1, 2);
  const Constant load{"load", {2}};
  const std::array values{1.0, 3.0};
  Reals b(dofs.count(), NAN);
  Vector{dot(load, test_function(dofs.space())) * dx, box.whole, dofs, {{load, values}}}.assemble(
      b);
  CHECK(std::reduce(b.begin(), b.end()) == Approx(4));
  CHECK(b[1] == Approx(3 * b[0]));
}

TEST_CASE("A domain without cells gives zeros", "[assembly]") {
  const Mesh mesh{Cell::triangle};
  const Reals nowhere;
  const demo::Indices none;
  const Domain domain{mesh, nowhere, none};
  const Dofs dofs{domain, Space{mesh, lagrange(1)}, none, 2};
  const auto [u, v] = arguments(dofs.space());
  Reals y{1, 1};
  Operator{u * v * dx, domain, dofs}.apply(Reals{1, 1}, y);
  CHECK(y == Reals{0, 0});
  CHECK(Matrix{u * v * dx, domain, dofs}.pattern().row_starts == demo::Indices{0, 0, 0});
  CHECK(Functional{coordinate(mesh)[0] * dx, domain}() == 0);
}

TEST_CASE("Coordinates and maps may be Eigen's in either order", "[assembly]") {
  const Mesh mesh{Cell::triangle};
  Eigen::Matrix<double, 4, 3> x{{0, 0, 9}, {2, 0, 9}, {0, 3, 9}, {2, 3, 9}};
  const Eigen::Matrix<std::int64_t, 2, 3> cells{{0, 1, 2}, {3, 2, 1}};
  Functional area{Expr{1} * dx(mesh), Domain{mesh, x, cells}};
  CHECK(area() == Approx(6));
  x.col(0) *= 2;
  CHECK(area() == Approx(12));
  const Eigen::Matrix<double, 4, 3> other = 2 * x;
  area.set_coordinates(other);
  CHECK(area() == Approx(48));
}

TEST_CASE("Coordinates that have been replaced may be freed", "[assembly]") {
  SampleMesh box{Cell::triangle, 130};  // Enough cells to be sorted by their positions.
  const Dofs dofs = box.dofs(1);
  const auto [u, v] = arguments(dofs.space());
  Matrix mass{u * v * dx, box.whole, dofs};
  const Reals copy = box.coordinates;
  mass.set_coordinates(copy);
  box.coordinates = Reals{};
  REQUIRE(mass.domain().coordinates().data == copy.data());
  Reals values(mass.pattern().columns.size());
  mass.assemble(values);
  CHECK(std::reduce(values.begin(), values.end()) == Approx(1));
}

TEST_CASE("What is assembled does not depend on the number of threads", "[assembly]") {
  const bool shuffled = GENERATE(false, true);
  const SampleMesh box{Cell::triangle, 130, shuffled};
  const Dofs dofs = box.dofs(2);
  const Argument u = trial_function(dofs.space()), v = test_function(dofs.space());
  const Coefficient w{dofs.space()};
  const Reals x = random_reals(int(dofs.count()));
  const auto results = [&](int threads) {
    const Options options{.threads = {threads}};
    const Form a = exp(w) * inner(grad(u), grad(v)) * dx({.degree = 2});
    const Matrix matrix{a, box.whole, dofs, {{w, dofs, x}}, options};
    Reals y(x.size()), values(matrix.pattern().columns.size());
    Operator{a, box.whole, dofs, {{w, dofs, x}}, options}.apply(x, y);
    matrix.assemble(values);
    return joined(joined(y, values),
                  {Functional{w * w * dx, box.whole, {{w, dofs, x}}, options}()});
  };
  const Reals alone = results(1);
  CHECK((results(2) == alone));
  CHECK((results(5) == alone));
}

}  // namespace
}  // namespace gemcut::test::assembly_linear
