// Derivatives of every kind, and forms made from forms, against closed forms and differences.
#include <cmath>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_derivatives {
namespace {

using namespace forms;

/// The Jacobian of `f` at `x`, row-major, by central differences.
Reals differences(const std::function<Reals(const Reals&)>& f, const Reals& x) {
  constexpr double step = 1e-5;
  Reals columns;
  for (std::size_t k = 0; k < x.size(); ++k) {
    Reals unit(x.size());
    unit[k] = 1;
    const Reals change = added(f(added(x, step, unit)), -1, f(added(x, -step, unit)));
    columns = joined(columns, added(Reals(change.size()), 0.5 / step, change));
  }
  return transposed(columns, static_cast<int>(x.size()));
}

/// The tensor of a form of rank 0 or 1, as a function of a coefficient's DoFs.
std::function<Reals(const Reals&)> as_function(const SampleCell& cell, const Form& form,
                                               const Expr& w) {
  const int size = form.rank() == 0 ? 1 : form.arguments()[0].space().dof_count();
  return [=, kernel = compile(form)](const Reals& values) {
    Reals tensor(size);
    kernel(tensor, cell.coordinates, {{w, values}});
    return tensor;
  };
}

Reals small_dofs(const Space& space) {
  return added(Reals(space.dof_count()), 0.1, random_reals(space.dof_count()));
}

TEST_CASE("Spatial derivatives of a quadratic field have their closed forms", "[forms]") {
  const SampleCell cell{Cell::tetrahedron};
  const Coefficient w{Space{cell.mesh, vector(lagrange(2))}};
  const Reals values = cell.dofs(
      w.space(), {[](auto& p) { return p[0] * p[1]; }, [](auto& p) { return p[2] * p[2]; },
                  [](auto& p) { return 3 * p[0] + p[1] * p[2]; }});
  const Expr X = coordinate(cell.mesh);
  // A coefficient is differentiated in its tables, and a formula by the chain rule.
  const Expr f = GENERATE(false, true)
                     ? Expr{w}
                     : as_vector({X[0] * X[1], pow(X[2], 2), 3 * X[0] + X[1] * X[2]});
  const auto error = [&](const Expr& e, const Reals& expected) {
    return distance(cell.at_probe(e, {{w, values}}), expected);
  };
  const auto [x, y, z] = cell.probe();
  const Reals gradient{y, x, 0, 0, 0, 2 * z, 3, z, y};
  const Index i{3};
  CHECK(error(grad(f), gradient) < 1e-12);
  CHECK(error(nabla_grad(f), transposed(gradient, 3)) < 1e-12);
  CHECK(error(curl(f), {-z, -3, -x}) < 1e-12);
  CHECK(error(as_vector({div(f), Dx(f[i], i), Dx(f, 2)[1], diff(f, X)(2, 1)}),
              {2 * y, 2 * y, 2 * z, z}) < 1e-12);
  CHECK(error(div(grad(f)), {0, 2, 0}) < 1e-11);
  CHECK(error(nabla_div(grad(f)), {0, 2, 0}) < 1e-11);
  CHECK(error(nabla_div(outer(X, f)),
              added(times(gradient, {x, y, z}), 3, {x * y, z * z, 3 * x + y * z})) < 1e-12);
}

TEST_CASE("The curl in the plane is a scalar of a vector and a vector of a scalar", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Expr X = coordinate(cell.mesh);
  const auto [x, y, z] = cell.probe();
  CHECK(distance(cell.at_probe(curl(X[0] * X[1])), {x, -y}) < 1e-14);
  CHECK(distance(cell.at_probe(curl(X[0] * perp(X))), {3 * x}) < 1e-14);
}

TEST_CASE("A linear function has no second derivative on a curved cell", "[forms]") {
  const SampleCell cell{GENERATE(Cell::triangle, Cell::quadrilateral), bent, 2};
  const Coefficient w{Space{cell.mesh, lagrange(2)}};
  const Reals values = cell.dofs(w.space(), {[](auto& x) { return 2 * x[0] - x[1]; }});
  CHECK(distance(cell.at_probe(grad(grad(w)), {{w, values}}), Reals(4)) < 1e-11);
}

TEST_CASE("The derivative of each function of scalars agrees with differences", "[forms]") {
  const SampleCell cell{Cell::interval};
  const Constant c{"c"};
  const Expr x = variable(c);
  const Expr f = as_vector({sqrt(x),
                            exp(x),
                            ln(x),
                            sin(x),
                            cos(x),
                            tan(x),
                            asin(x),
                            acos(x),
                            atan(x),
                            sinh(x),
                            cosh(x),
                            tanh(x),
                            erf(x),
                            atan2(x, 1 - x),
                            pow(x, x),
                            pow(x, 3),
                            1 / x,
                            abs(-x),
                            max_value(x, x * x),
                            bessel_j(0, x),
                            bessel_y(1, x),
                            bessel_i(1, x),
                            bessel_k(0, x)});
  const auto values = [&](const Reals& at) { return cell.at_probe(f, {{c, at}}); };
  CHECK(distance(cell.at_probe(diff(f, x), {{c, 0.6}}), differences(values, {0.6})) < 1e-8);
}

TEST_CASE("A stress is the derivative of an energy with respect to a variable", "[forms]") {
  const SampleCell cell{Cell::tetrahedron};
  const Constant H{"H", {3, 3}};
  const Expr F = variable(identity(3) + H / 4);
  const Expr stress = diff(inner(F, F) / 2 + ln(det(F)), F);
  const Reals values = random_reals(9);
  CHECK(distance(cell.at_probe(stress, {{H, values}}),
                 cell.at_probe(F + transpose(inv(F)), {{H, values}})) < 1e-13);
  const Expr inner_one = variable(H(0, 0)), outer_one = variable(2 * inner_one);
  CHECK(distance(cell.at_probe(as_vector({diff(outer_one * inner_one, outer_one),
                                          diff(outer_one * inner_one, inner_one)}),
                               {{H, values}}),
                 {values[0], 4 * values[0]}) < 1e-14);
}

TEST_CASE("The residual and the Jacobian of an energy agree with differences", "[forms]") {
  const SampleCell cell{GENERATE(Cell::tetrahedron, Cell::quadrilateral)};
  const Coefficient w{Space{cell.mesh, vector(lagrange(1))}, "w"};
  const Expr F = identity(cell.mesh.dimension()) + grad(w), J = det(F);
  const Form energy =
      (tr(transpose(F) * F) / 2 - ln(J) + pow(ln(J), 2) + exp(dot(w, w))) * dx({.degree = 3});
  const Form residual = derivative(energy, w), jacobian = derivative(residual, w);
  const Reals values = small_dofs(w.space());
  CHECK(distance(cell.tensor(residual, {{w, values}}),
                 differences(as_function(cell, energy, w), values)) < 1e-8);
  CHECK(distance(cell.tensor(jacobian, {{w, values}}),
                 differences(as_function(cell, residual, w), values)) < 1e-8);
}

TEST_CASE("A derivative goes through an average", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Coefficient w{Space{cell.mesh, lagrange(2)}};
  const Form residual = derivative(pow(cell_avg(w * w), 2) * w * dx, w);
  const Reals values = random_reals(6);
  CHECK(distance(cell.tensor(derivative(residual, w), {{w, values}}),
                 differences(as_function(cell, residual, w), values)) < 1e-8);
}

TEST_CASE("A derivative with respect to a part gives that part's entries", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space W{cell.mesh, mixed({vector(lagrange(2)), lagrange(1)})};
  const Coefficient w{W};
  const auto [velocity, pressure] = split<2>(w);
  const Form form = sin(pressure) * inner(grad(velocity), grad(velocity)) * dx({.degree = 3});
  const Reals values = small_dofs(W), whole = differences(as_function(cell, form, w), values);
  const Expr v = test_function(Space{cell.mesh, vector(lagrange(2))});
  const Expr q = test_function(Space{cell.mesh, lagrange(1)});
  CHECK(distance(joined(cell.tensor(derivative(form, velocity, v), {{w, values}}),
                        cell.tensor(derivative(form, pressure, q), {{w, values}})),
                 whole) < 1e-8);
}

TEST_CASE("A derivative with respect to the coordinates agrees with moving the nodes", "[forms]") {
  const SampleCell cell{Cell::triangle, bent, 2};
  const Space X{cell.mesh, vector(lagrange(2))};
  const Coefficient w{Space{cell.mesh, lagrange(1)}};
  const Expr x = coordinate(cell.mesh), n = facet_normal(cell.mesh);
  const bool on_facet = GENERATE(false, true);
  const Form form = on_facet ? w * dot(x, n) * ds({.degree = 3})
                             : x[0] * dot(grad(w), grad(w)) * dx({.degree = 3});
  const std::vector<Entity> entities(on_facet ? 1 : 0, Entity{1});
  const Reals values = random_reals(3);
  const auto moved = [&](const Form& f) {
    return [&, kernel = compile(f), size = f.rank() == 0 ? 1 : X.dof_count()](const Reals& nodes) {
      Reals tensor(size);
      kernel(tensor, nodes, {{w, values}}, entities);
      return tensor;
    };
  };
  const Form first = derivative(form, x, test_function(X));
  CHECK(distance(moved(first)(cell.coordinates), differences(moved(form), cell.coordinates)) <
        1e-7);
  CHECK(distance(cell.tensor(derivative(first, x, trial_function(X)), {{w, values}}, entities),
                 differences(moved(first), cell.coordinates)) < 1e-7);
}

TEST_CASE("A derivative that vanishes compiles to zeros", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space V{cell.mesh, lagrange(1)};
  const Coefficient f{V}, w{V};
  CHECK(cell.tensor(derivative(f * test_function(V) * dx, w)) == Reals(9));
  CHECK(cell.tensor(-derivative(derivative(f * ds, w), w), {}, {{1}}) == Reals(9));
  CHECK(cell.tensor(rhs(trial_function(V) * test_function(V) * dx)) == Reals(3));
  CHECK(cell.value(0 * dx(cell.mesh)) == 0);
}

TEST_CASE("The action is a product with the matrix, and the adjoint its transpose", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space rows{cell.mesh, lagrange(1)}, columns{cell.mesh, vector(lagrange(2))};
  const Form form = div(trial_function(columns)) * test_function(rows) * dx;
  const Coefficient w{columns}, z{rows};
  const Reals matrix = cell.tensor(form), x = random_reals(12), y = random_reals(3, 1);
  CHECK(distance(cell.tensor(action(form, w), {{w, x}}), times(matrix, x)) < 1e-13);
  CHECK(distance(cell.tensor(action(action(form, w), z), {{w, x}, {z, y}}),
                 times(times(matrix, x), y)) < 1e-13);
  CHECK(distance(cell.tensor(adjoint(form)), transposed(matrix, 3)) < 1e-13);
}

TEST_CASE("The two sides of an equation are taken apart", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient old{V};
  const Constant step{"step"};
  const Form form = ((u - old) / step * v + inner(grad((u + old) / 2), grad(v))) * dx;
  const Reals values = random_reals(6), mass = cell.tensor(4 * u * v * dx);
  const Reals stiffness = cell.tensor(inner(grad(u), grad(v)) * dx);
  const std::vector<Binding> bindings{{old, values}, {step, 0.25}};
  CHECK(distance(cell.tensor(lhs(form), bindings), added(mass, 0.5, stiffness)) < 1e-13);
  CHECK(distance(cell.tensor(rhs(form), bindings), times(added(mass, -0.5, stiffness), values)) <
        1e-13);
}

TEST_CASE("A replacement reaches under gradients", "[forms]") {
  const SampleCell cell{Cell::triangle};
  const Coefficient w{Space{cell.mesh, lagrange(1)}};
  const Expr x = coordinate(cell.mesh);
  const Form form = replace(w * Dx(w, 0) * dx, {{w, x[0] * x[1]}});
  CHECK(cell.value(form) == Approx(cell.integral([](auto& p) { return p[0] * p[1] * p[1]; })));
}

}  // namespace
}  // namespace gemcut::test::forms_derivatives
