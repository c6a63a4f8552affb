// A toolkit's own reference cell, and rules that are given at run time.
#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_toolkit {
namespace {

using namespace forms;

std::shared_ptr<const Basis> basis_of(const Element& element, Cell cell) {
  return element.on(cell, dimension_of(cell)).blocks.front().basis;
}

/// Gauss points on the part of the reference triangle with x + y < size.
Rule corner_rule(double size, int degree) {
  Rule rule = make_rule(Cell::triangle, degree);
  for (double& x : rule.points.coordinates) x *= size;
  for (double& weight : rule.weights) weight *= size * size;
  return rule;
}

TEST_CASE("A rule at run time gives what it gives at compile time", "[forms]") {
  const auto [shape, degree, element] = GENERATE(table<Cell, int, Element>({
      {Cell::triangle, 1, lagrange(1)},
      {Cell::triangle, 2, nedelec(2)},
      {Cell::tetrahedron, 1, vector(lagrange(2))},
      {Cell::hexahedron, 1, lagrange(2)},
  }));
  const SampleCell cell{shape, degree == 1 ? sheared : bent, degree};
  const Space V{cell.mesh, element};
  const auto [u, v] = arguments(V);
  const Coefficient w{V, "rule_count"};
  const Constant c{"c"};
  const Expr place = coordinate(cell.mesh)[0] + geometry(Quantity::cell_coordinate, cell.mesh)[1];
  const Expr integrand = exp(inner(w, w)) * inner(grad(u), grad(v)) + c * place * inner(u, v);
  const CutKernel kernel{integrand * dx};
  const Reals values = random_reals(V.dof_count());
  for (const int rule_degree : {0, 5}) {
    Rule rule = make_rule(shape, rule_degree);
    for (double& x : rule.points.coordinates) x *= 0.7;
    Reals found(values.size() * values.size(), 1.0);
    kernel(found, cell.coordinates, rule, {{w, values}, {c, 2.0}});
    CHECK(distance(found, cell.tensor(integrand * dx({.rule = rule}), {{w, values}, {c, 2.0}})) <
          1e-12);
  }
}

TEST_CASE("A cut cell's integrals are over its part alone", "[forms]") {
  const Mesh mesh{Cell::triangle};
  const Reals coordinates{0, 0, 2, 0, 0, 2};
  const CutKernel area{1 * dx(mesh)}, moment{coordinate(mesh)[0] * dx};
  double result = 1;
  area(result, coordinates, corner_rule(0.25, 3));
  CHECK(result == Approx(0.125));
  moment(result, coordinates, corner_rule(0.5, 1));
  CHECK(result == Approx(1.0 / 6));
  moment(result, coordinates, Rule{});
  CHECK(result == 0);

  float single = 0;
  CutKernel{coordinate(mesh)[0] * dx, {.scalar_type = DType::float32}}(
      single, std::vector<float>(coordinates.begin(), coordinates.end()), corner_rule(0.5, 1));
  CHECK(single == Approx(1.0 / 6).epsilon(1e-6));

  CHECK_REFUSED(InputError, "needs points of dimension 2",
                area(result, coordinates, make_rule(Cell::interval, 2)));
  CHECK_REFUSED(UnsupportedError, "only for cell integrals", CutKernel{1 * ds(mesh)});
  CHECK_REFUSED(UnsupportedError, "a quadrature element has no values",
                CutKernel{Coefficient{Space{mesh, quadrature_element(2)}} * dx});
}

// The toolkit's cell is Basix's with its vertices in another order, so a kernel that is made
// through it must equal the usual one, DoF for DoF.
TEST_CASE("A basis on a toolkit's reference cell keeps its physical values", "[forms]") {
  const auto [shape, vertices] = GENERATE(table<Cell, Reals>({
      {Cell::triangle, {1, 0, 0, 1, 0, 0}},
      {Cell::tetrahedron, {0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 0}},
  }));
  const int dimension = dimension_of(shape);
  const ReferenceCell own{shape, {dimension, dimension + 1, vertices}};
  const SampleCell cell{shape, bent, 2};
  const Mesh mesh{shape, own.element(basis_of(lagrange(2), shape))};
  const Rule rule = make_rule(shape, 3);
  const std::vector<Element> elements{lagrange(3), nedelec(1), raviart_thomas(1),
                                      element(Family::regge, 0)};
  const auto form_on = [&](const Mesh& on, auto element_for, const Rule& with) {
    std::vector<Element> parts;
    parts.reserve(elements.size());
    for (const Element& part : elements) parts.push_back(element_for(part));
    const Exprs v = split(test_function(Space{on, mixed(parts)}));
    const Expr x = coordinate(on);
    return (div(grad(v[0])) + dot(x, v[1]) + dot(x, v[2]) + dot(x, v[3] * x)) * dx({.rule = with});
  };
  const Reals expected = cell.tensor(form_on(cell.mesh, std::identity{}, rule));
  Reals found(expected.size());
  const auto mapped = [&, shape = shape](auto& part) { return own.element(basis_of(part, shape)); };
  compile(form_on(mesh, mapped, own.rule(rule)))(found, cell.coordinates);
  CHECK(distance(found, expected) < 1e-11);
}

TEST_CASE("A toolkit's rules and facets are put in gemcut's terms", "[forms]") {
  const ReferenceCell square{Cell::quadrilateral, {2, 4, {-1, -1, 1, -1, -1, 1, 1, 1}}};
  CHECK(square.rule({{2, 1, {0, 0.5}}, {4}}) == Rule{{2, 1, {0.5, 0.75}}, {1}});
  CHECK(square.entity({2, 2, {1, 1, 1, -1}}) == 2);
  CHECK(square.entity({2, 1, {-1, 1}}) == 2);
  CHECK_REFUSED(InputError, "no entity", square.entity({2, 2, {-1, -1, 1, 1}}));
  CHECK_REFUSED(InputError, "an affine image",
                ReferenceCell{Cell::quadrilateral, {2, 4, {-1, -1, 1, -1, 1, 1, -1, 1}}});
  CHECK_REFUSED(InputError, "an affine image", ReferenceCell{Cell::interval, {1, 2, {1, 1}}});
}

}  // namespace
}  // namespace gemcut::test::forms_toolkit
