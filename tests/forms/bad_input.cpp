// Each kind of bad input is refused with a message that names the cause.
#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_bad_input {
namespace {

using namespace forms;

struct Names {
  const Mesh mesh{Cell::triangle};
  const Space V{mesh, lagrange(1)};
  const Argument u = trial_function(V), v = test_function(V);
  const Coefficient w{V, "w"};
  const Expr x = coordinate(mesh), n = facet_normal(mesh), I = identity(2);
};

TEST_CASE_METHOD(Names, "Shapes that do not fit are refused", "[forms]") {
  const Index i{2}, j{2}, too_long{3};
  CHECK_REFUSED(InputError, "inner(): shapes (2,) and (2, 2) differ", inner(x, I));
  CHECK_REFUSED(InputError, "dot(): shapes (2,) and (3, 3) do not meet", dot(x, identity(3)));
  CHECK_REFUSED(InputError, "(2,) and (2, 2)", x + I);
  CHECK_REFUSED(InputError, "() and (2,)", w + x);
  CHECK_REFUSED(InputError, "(2,) and ()", x - 1);
  CHECK_REFUSED(InputError, "see inner(), dot() and outer()", x * x);
  CHECK_REFUSED(InputError, "expected a scalar divisor", w / x);
  CHECK_REFUSED(InputError, "det(): expected a square matrix, found shape (2,)", det(x));
  CHECK_REFUSED(InputError, "cross(): expected shape (3,)", cross(x, x));
  CHECK_REFUSED(InputError, "sin(): expected a scalar", sin(x));
  CHECK_REFUSED(InputError, "comparison: expected a scalar", x < 1);
  CHECK_REFUSED(InputError, "(2,) and ()", conditional(w < 1, x, 1));
  CHECK_REFUSED(InputError, "shape", as_vector({w, x}));
  CHECK_REFUSED(InputError, "an axis for each subscript", x(0, 0));
  CHECK_REFUSED(InputError, "2", x[2]);
  CHECK_REFUSED(InputError, "an axis as long as its index", x[too_long]);
  CHECK_REFUSED(InputError, "different free indices", x[i] + x[j]);
  CHECK_REFUSED(InputError, "different free indices", x[i] + w);
  CHECK_REFUSED(InputError, "div(): expected a vector or a tensor", div(w));
  CHECK_REFUSED(InputError, "in 3 dimensions is taken of 'w'", div(as_vector({w, w, w})));
  CHECK_REFUSED(InputError, "in 3 dimensions is taken of 'w'", curl(as_vector({w, w, w})));
}

TEST_CASE_METHOD(Names, "An integral that makes no sense is refused", "[forms]") {
  const Index i{2};
  const Expr elsewhere = coordinate(Mesh{Cell::triangle})[0];
  CHECK_REFUSED(InputError, "expected a scalar integrand", x * dx);
  CHECK_REFUSED(InputError, "has free indices", x[i] * dx);
  CHECK_REFUSED(InputError, "as in dx(mesh)", 1 * dx);
  CHECK_REFUSED(InputError, "is on 2 meshes", w * elsewhere * dx);
  CHECK_REFUSED(InputError, "id -2 is negative", w * dx(-2));
  CHECK_REFUSED(InputError, "only by numbers and constants", w * (v * dx));
  CHECK_REFUSED(InputError, "test functions in two different spaces",
                v * dx + test_function(Space{mesh, lagrange(2)}) * dx);
  CHECK_REFUSED(InputError, "compile each of its parts()", compile(v * dx + v * ds));
  CHECK_REFUSED(InputError, "the form is zero", compile(Form{}));
  CHECK_REFUSED(InputError, "not linear in the trial function", compile(u * u * v * dx));
  CHECK_REFUSED(InputError, "not linear in the test function", compile(sin(v) * dx));
  CHECK_REFUSED(InputError, "is inside abs()", compile(abs(v) * dx));
  CHECK_REFUSED(InputError, "cell is an interval", Mesh(Cell::interval, 1, 4));
  CHECK_REFUSED(InputError, "see lhs() and rhs()", compile((u - w) * v * dx));
  CHECK_REFUSED(InputError, "so restrict it", compile(Dx(w, 0) * dS));
  CHECK_REFUSED(InputError, "not in an interior facet integral", compile(minus(w) * ds));
  CHECK_REFUSED(InputError, "'w' is restricted twice", plus(minus(w)));
  CHECK_REFUSED(InputError, "FacetNormal is defined only on the facets", compile(n[0] * dx));
  CHECK_REFUSED(InputError, "defined only on facets", compile(facet_avg(w) * dx));
  CHECK_REFUSED(InputError, "set the option entity_cell", compile(1 * ds(Mesh{Cell::prism})));
  CHECK_REFUSED(InputError, "no ridges", compile(1 * dr(Mesh{Cell::interval})));
  CHECK_REFUSED(InputError, "must conjugate its test function",
                compile(u * v * dx, {.scalar_type = DType::complex128}));
  CHECK_REFUSED(InputError, "int32 is no scalar type",
                compile(v * dx, {.scalar_type = DType::int32}));
  CHECK_REFUSED(InputError, "in one space",
                compile(trial_function(Space{mesh, lagrange(2)}) * v * dx, {.diagonal = true}));
  CHECK_REFUSED(UnsupportedError, "quadrature degree 2000", compile(v * dx({.degree = 2000})));
  CHECK_REFUSED(UnsupportedError, "no such quadrature rule",
                compile(v * dx({.scheme = Scheme::gll})));
  CHECK_REFUSED(InputError, "needs points of dimension 2",
                compile(v * dx({.rule = Rule{{1, 1, {0.5}}, {1}}})));
  CHECK_REFUSED(InputError, "neither in a triangle nor on its facets",
                compile(w, {3, 1, {0, 0, 0}}));
  CHECK_REFUSED(InputError, "2 points of dimension 2 need 4 coordinates, not 3",
                compile(w, {2, 2, {0, 0, 0}}));
  CHECK_REFUSED(UnsupportedError, "one argument at most", compile(u * v, {2, 1, {0, 0}}));
}

TEST_CASE_METHOD(Names, "Operators on forms say what they need", "[forms]") {
  CHECK_REFUSED(InputError, "expected a coefficient, or entries of one",
                derivative(w * dx, 2 * w, v));
  CHECK_REFUSED(InputError, "derivative(): shapes () and (2,) differ", derivative(w * dx, w, x));
  CHECK_REFUSED(UnsupportedError, "at most four arguments", Argument(u.space(), 4));
  CHECK_REFUSED(InputError, "diff(): expected a variable", diff(w * w, 2 * w));
  CHECK_REFUSED(InputError, "replace(): shapes () and (2,) differ", replace(w * dx, {{w, x}}));
  CHECK_REFUSED(InputError, "the form has no argument", action(w * dx, w));
  CHECK_REFUSED(InputError, "not bilinear", adjoint(v * dx));
  CHECK_REFUSED(InputError, "no trial function", lhs(v * dx));
  CHECK_REFUSED(InputError, "in a mixed space", split(w));
  CHECK_REFUSED(InputError, "expected 3 parts, found 2",
                split<3>(Coefficient{Space{mesh, mixed({lagrange(1), lagrange(1)})}}));
}

TEST_CASE_METHOD(Names, "Meshes and elements that do not exist are refused", "[forms]") {
  const auto space = [&](const Element& element) { return Space{mesh, element}; };
  CHECK_REFUSED(InputError, "cannot lie in 2 dimensions", Mesh{Cell::tetrahedron, 1, 2});
  CHECK_REFUSED(InputError, "no such element on a triangle",
                space(element(Family::serendipity, 2)));
  CHECK_REFUSED(InputError, "no such element on a triangle", space(lagrange(0)));
  CHECK_REFUSED(InputError, "ordering", space(lagrange(1, {.dof_ordering = {0, 0, 1}})));
  CHECK_REFUSED(InputError, "ordering", space(lagrange(1, {.dof_ordering = {0, 1}})));
  CHECK_REFUSED(UnsupportedError, "degree -1", space(lagrange(-1)));
  CHECK_REFUSED(UnsupportedError, "degree 1000", space(lagrange(1000)));
  CHECK_REFUSED(InputError, "only a scalar element", space(vector(nedelec(1))));
  CHECK_REFUSED(InputError, "shape (0)", blocked(lagrange(1), {0}));
  CHECK_REFUSED(InputError, "at least one element", mixed({}));
  CHECK_REFUSED(UnsupportedError, "one map and one shape",
                space(enriched({lagrange(1), nedelec(1)})));
  CHECK_REFUSED(InputError, "no such element", space(enriched({lagrange(1), lagrange(1)})));
  CHECK_REFUSED(UnsupportedError, "has no derivative",
                compile(Dx(Coefficient{space(quadrature_element(2))}, 0) * dx));
}

TEST_CASE_METHOD(Names, "A call with the wrong arrays is refused, and writes nothing", "[forms]") {
  const Kernel kernel = compile(w * v * dx), on_facet = compile(v * ds);
  Reals b(3, 7), too_long(4);
  const Reals nodes{0, 0, 1, 0, 0, 1}, values(3), fixed(3);
  CHECK_REFUSED(InputError, "no values are given for 'w'", kernel(b, nodes));
  CHECK_REFUSED(InputError, "'A' has 4 entries", kernel(too_long, nodes, {{w, values}}));
  CHECK_REFUSED(InputError, "'coordinates' has 3 entries", kernel(b, values, {{w, values}}));
  CHECK_REFUSED(InputError, "'w' has 6 entries", kernel(b, nodes, {{w, nodes}}));
  CHECK_REFUSED(InputError, "'w' holds float32", kernel(b, nodes, {{w, std::vector<float>(3)}}));
  CHECK_REFUSED(InputError, "'A' is const", kernel(fixed, nodes, {{w, values}}));
  CHECK_REFUSED(InputError, "'w' overlaps 'A'", kernel(b, nodes, {{w, b}}));
  CHECK_REFUSED(InputError, "is for whole cells", kernel(b, nodes, {{w, values}}, {{0}}));
  CHECK_REFUSED(InputError, "so say which", on_facet(b, nodes));
  CHECK_REFUSED(InputError, "has 3 at position 0, outside [0, 3)", on_facet(b, nodes, {}, {{3}}));
  CHECK_REFUSED(InputError, "'entity' has 2 entries", on_facet(b, nodes, {}, {{0}, {1}}));
  CHECK_REFUSED(InputError, "'permutation' has 2 at position 1",
                compile(jump(w) * dS)(b[0], joined(nodes, nodes), {{w, nodes}}, {{0}, {0, 2}}));
  CHECK_REFUSED(InputError, "is for a triangle, but entity 1 is a quadrilateral",
                compile(1 * ds(Mesh{Cell::prism}), {.entity_cell = Cell::triangle})(b[0], Reals(18),
                                                                                    {}, {{1}}));
  CHECK_REFUSED(InputError, "'A' has 3 entries, but its shape (2, 3) needs 6",
                compile_batch(v * dx)(2, b, joined(nodes, nodes)));
  CHECK(b == Reals(3, 7));
}

TEST_CASE_METHOD(Names, "UFCx refuses what it cannot express", "[forms]") {
  UfcxWriter writer{"file"};
  writer.add({"L", v * dx});
  CHECK_REFUSED(InputError, "rename 'L'", writer.add({"L", w * v * dx}));
  CHECK_REFUSED(InputError, "'w' occurs, but is not among those declared",
                UfcxWriter{"file"}.add({"L", w * v * dx, {.coefficients = Exprs{}}}));
  CHECK_REFUSED(InputError, "run on the host", UfcxWriter{"file", {.device = Device::opencl}});
}

}  // namespace
}  // namespace gemcut::test::forms_bad_input
