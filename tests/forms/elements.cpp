// Each way of making an element.
#include <cmath>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_elements {
namespace {

using namespace forms;

/// A toolkit's own basis: 1, X and X^2 on the interval.
class Monomials final : public Basis {
 public:
  Monomials()
      : Basis({.signature = "monomials", .cell = Cell::interval, .dof_count = 3, .degree = 2}) {}

  Reals tabulate(int order, const Points& points) const override {
    Reals table;
    for (int derivative = 0; derivative <= order; ++derivative) {
      for (const double X : points.coordinates) {
        const std::array<Reals, 4> rows{{{1, X, X * X}, {0, 1, 2 * X}, {0, 0, 2}, {0, 0, 0}}};
        table = joined(table, rows[std::min(derivative, 3)]);
      }
    }
    return table;
  }
};

TEST_CASE("Each family has its known number of DoFs", "[forms]") {
  const Mesh triangle{Cell::triangle}, square{Cell::quadrilateral};
  const auto count = [](const Mesh& mesh, Family family, int degree) {
    return Space{mesh, element(family, degree)}.dof_count();
  };
  CHECK(count(triangle, Family::lagrange, 4) == 15);
  CHECK(count(triangle, Family::raviart_thomas, 2) == 8);
  CHECK(count(triangle, Family::nedelec_first_kind, 2) == 8);
  CHECK(count(triangle, Family::brezzi_douglas_marini, 2) == 12);
  CHECK(count(triangle, Family::nedelec_second_kind, 2) == 12);
  CHECK(count(triangle, Family::crouzeix_raviart, 1) == 3);
  CHECK(count(triangle, Family::regge, 1) == 9);
  CHECK(count(triangle, Family::hellan_herrmann_johnson, 1) == 9);
  CHECK(count(triangle, Family::bubble, 3) == 1);
  CHECK(count(triangle, Family::hermite, 3) == 10);
  CHECK(count(triangle, Family::iso, 1) == 6);
  CHECK(count(square, Family::dpc, 2) == 6);
  CHECK(count(square, Family::serendipity, 2) == 8);
  CHECK(Space{square, discontinuous_lagrange(0)}.dof_count() == 1);
}

TEST_CASE("The DoFs of the lowest Raviart-Thomas element are fluxes on a curved cell", "[forms]") {
  const SampleCell cell{GENERATE(Cell::triangle, Cell::quadrilateral), bent, 2};
  const Expr v = test_function(Space{cell.mesh, raviart_thomas(1)});
  const Reals sources = cell.tensor(div(v) * dx);
  for (const double source : sources) CHECK(std::abs(source) == Approx(1));
  Reals only_first(sources.size());
  only_first[0] = sources[0];
  CHECK(distance(cell.tensor(dot(v, facet_normal(cell.mesh)) * ds, {}, {{0}}), only_first) < 1e-13);
}

TEST_CASE("Stokes's theorem holds for Nedelec elements on a curved cell", "[forms]") {
  const SampleCell cell{Cell::triangle, bent, 2};
  const Coefficient w{Space{cell.mesh, nedelec(2)}};
  const Reals values = random_reals(8);
  CHECK(cell.value(curl(w) * dx, {{w, values}}) ==
        Approx(cell.over_boundary(dot(w, perp(facet_normal(cell.mesh))) * ds, {{w, values}})));
}

TEST_CASE("Matrix elements keep their moments on an edge under a map", "[forms]") {
  const bool tangential = GENERATE(false, true);
  const Mesh mesh{Cell::triangle};
  const Expr v = test_function(
      Space{mesh, element(tangential ? Family::regge : Family::hellan_herrmann_johnson, 0)});
  const Expr along = tangential ? perp(facet_normal(mesh)) : facet_normal(mesh);
  const Form moment = facet_area(mesh) * dot(along, v * along) * ds;
  const Reals reference = SampleCell{mesh, unmoved}.tensor(moment, {}, {{1}});
  CHECK(std::abs(reference[1]) > 0.1);
  CHECK(distance(SampleCell{mesh, sheared}.tensor(moment, {}, {{1}}), reference) < 1e-13);
}

TEST_CASE("A variant chooses the basis", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const auto integrals = [&](Variant variant) {
    return cell.tensor(24 * test_function(Space{cell.mesh, lagrange(3, {.variant = variant})}) *
                       dx);
  };
  CHECK(distance(integrals(Variant::standard), {2, 2, 10, 10}) < 1e-14);
  CHECK(distance(integrals(Variant::equispaced), {3, 3, 9, 9}) < 1e-14);
  CHECK(distance(integrals(Variant::bernstein), {6, 6, 6, 6}) < 1e-14);
}

TEST_CASE("A macro element is integrated piece by piece", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const auto [u, v] = arguments(Space{cell.mesh, element(Family::iso, 1)});
  CHECK(distance(cell.tensor(12 * u * v * dx), {2, 0, 1, 0, 2, 1, 1, 1, 4}) < 1e-14);
}

TEST_CASE("An enriched element is nodal at the DoFs of all its parts", "[forms]") {
  const SampleCell cell{Cell::triangle, unmoved};
  const Space mini{cell.mesh, enriched({lagrange(1), element(Family::bubble, 3)})};
  // The bubble 27 xyz has the integral 9/40, and each hat function gives up a third of it.
  CHECK(distance(cell.tensor(120 * test_function(mini) * dx), {11, 11, 11, 27}) < 1e-13);
}

TEST_CASE("Blocked, symmetric and mixed elements lay out their DoFs as documented", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const auto value = [&](const Element& element, const Reals& dofs) {
    const Coefficient w{Space{cell.mesh, element}};
    return cell.at_probe(w, {{w, dofs}});
  };
  const Element flat = discontinuous_lagrange(0);
  CHECK(distance(value(blocked(lagrange(1), {2}), {0, 5, 10, 5}), {2, 5}) < 1e-14);
  CHECK(distance(value(blocked(flat, {2, 2}), {1, 2, 3, 4}), {1, 2, 3, 4}) < 1e-14);
  CHECK(distance(value(symmetric(flat, 3), {1, 2, 3, 4, 5, 6}), {1, 2, 4, 2, 3, 5, 4, 5, 6}) <
        1e-14);
  CHECK(distance(value(mixed({mixed({flat, lagrange(1)}), real_element()}), {7, 0, 10, 9}),
                 {7, 2, 9}) < 1e-14);
}

TEST_CASE("A mixed form's matrix is made of the blocks of its parts", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space W{cell.mesh, mixed({raviart_thomas(1), discontinuous_lagrange(0)})};
  const auto [sigma, u] = split<2>(trial_function(W));
  const auto [tau, v] = split<2>(test_function(W));
  const Reals whole = cell.tensor((dot(sigma, tau) + 2 * u * div(tau) + 3 * div(sigma) * v) * dx);
  const auto [p, q] = arguments(Space{cell.mesh, raviart_thomas(1)});
  const Reals mass = cell.tensor(dot(p, q) * dx), source = cell.tensor(div(q) * dx);
  Reals expected(16);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) expected[4 * i + j] = mass[3 * i + j];
    expected[4 * i + 3] = 2 * source[i];
    expected[12 + i] = 3 * source[i];
  }
  CHECK(distance(whole, expected) < 1e-13);
}

TEST_CASE("A quadrature element brings its own rule", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Coefficient w{Space{cell.mesh, quadrature_element(3)}};
  const auto cubic = [](const Point& x) { return x[0] * x[0] * x[1]; };
  CHECK(cell.value(w * dx, {{w, cell.dofs(w.space(), {cubic})}}) == Approx(cell.integral(cubic)));
  const Rule rule{{2, 2, {0.1, 0.2, 0.5, 0.4}}, {0.125, 0.375}};
  CHECK(distance(cell.tensor(test_function(Space{cell.mesh, quadrature_element(rule)}) * dx),
                 {cell.volume() / 4, 3 * cell.volume() / 4}) < 1e-14);
}

TEST_CASE("A toolkit's own basis serves as an element", "[forms]") {
  const SampleCell cell{Cell::interval, [](const Point& X) { return Point{2 * X[0]}; }};
  const auto [u, v] = arguments(Space{cell.mesh, Element{std::make_shared<Monomials>()}});
  CHECK(distance(cell.tensor(30 * u * v * dx), {60, 30, 20, 30, 20, 15, 20, 15, 12}) < 1e-14);
  CHECK(distance(cell.tensor(6 * Dx(u, 0) * Dx(v, 0) * dx), {0, 0, 0, 0, 3, 3, 0, 3, 4}) < 1e-14);
}

}  // namespace
}  // namespace gemcut::test::forms_elements
