// The checking mode names the cell and the expression at fault.
#include "forms/sample_cell.hpp"
#include "support/catch.hpp"

namespace gemcut::test::forms_checking {
namespace {

using namespace forms;

const Options checked{.check = true};
const Reals triangle{0, 0, 1, 0, 0, 1};

TEST_CASE("Checking finds the first cell, and the innermost expression, with a NaN", "[forms]") {
  const Space V{Mesh{Cell::triangle}, lagrange(1)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V, "w"};
  const Constant c{"c"};
  const Form form = (sqrt(1 + w * w) + exp(ln(w)) / c) * inner(grad(u), grad(v)) * dx;
  const BatchKernel kernel = compile_batch(form, checked);
  const Reals cells = joined(joined(triangle, triangle), triangle), good(9, 1.0);
  Reals found(27), expected(27);
  kernel(3, found, cells, {{w, good}, {c, 2.0}});
  compile_batch(form)(3, expected, cells, {{w, good}, {c, 2.0}});
  CHECK(found == expected);

  const Reals bad{1, 1, 1, -2, -2, -2, -3, -3, -3};
  try {
    kernel(3, found, cells, {{w, bad}, {c, 2.0}});
    FAIL("nothing was thrown");
  } catch (const NumericalError& error) {
    CHECK(error.cell == 1);
    CHECK(error.expression == "log(w)");
    CHECK_THAT(error.what(),
               has("cell 1: log(w) is NaN at the reference point (") && has("from -2"));
  }
  CHECK_REFUSED(NumericalError, "/ c is inf", kernel(3, found, cells, {{w, good}, {c, 0.0}}));
  const Reals holed{1, 1, 1, 1, 1, 1, 1, std::nan(""), 1};
  CHECK_REFUSED(NumericalError, "cell 2: w has NaN as entry 1",
                kernel(3, found, cells, {{w, holed}, {c, 2.0}}));
}

TEST_CASE("Checking passes over the branch that is not taken", "[forms]") {
  const Coefficient w{Space{Mesh{Cell::triangle}, lagrange(1)}, "w"};
  const Reals values{-1, -1, -1};
  double result = 0;
  CHECK_REFUSED(
      NumericalError, "cell 0: sqrt(w) is NaN",
      compile(conditional(w < 0, sqrt(w), ln(w)) * dx, checked)(result, triangle, {{w, values}}));
  CHECK_REFUSED(
      NumericalError, "cell 0: log(w) is NaN",
      compile(conditional(w > 0, sqrt(w), ln(w)) * dx, checked)(result, triangle, {{w, values}}));
}

TEST_CASE("Checking serves facets, vertices, points and single precision", "[forms]") {
  const Mesh mesh{Cell::triangle};
  const Coefficient w{Space{mesh, lagrange(1)}, "w"};
  const Reals rising{0, 1, 1}, falling{0, -1, 1};
  double result = 0;
  CHECK_REFUSED(
      NumericalError, "sqrt(grad(w)(-)[0]) is NaN",
      compile((sqrt(plus(grad(w))[0]) + sqrt(minus(grad(w))[0])) * dS, checked)(
          result, joined(triangle, triangle), {{w, joined(rising, falling)}}, {{0}, {1}}));
  const Kernel at_vertex = compile(sqrt(w) * dP, checked);
  at_vertex(result, triangle, {{w, falling}}, {{2}});
  CHECK(result == 1);
  CHECK_REFUSED(NumericalError, "sqrt(w) is NaN",
                at_vertex(result, triangle, {{w, falling}}, {{1}}));
  CHECK_REFUSED(
      NumericalError, "sqrt(w) is NaN at the reference point (0.75, 0)",
      compile(sqrt(w), {2, 2, {0, 0.5, 0.75, 0}}, checked)(Reals(2), triangle, {{w, falling}}));
  float single = 0;
  CHECK_REFUSED(
      NumericalError, "cell 0: the tensor has inf",
      compile(exp(w) * dx, {.scalar_type = DType::float32, .check = true})(
          single, std::array<float, 6>{0, 0, 1, 0, 0, 1}, {{w, std::array{99.F, 99.F, 99.F}}}));
}

TEST_CASE("Checking finds flat and tangled cells, and allows small and reflected ones", "[forms]") {
  const BatchKernel area = compile_batch(1 * dx(Mesh{Cell::quadrilateral}), checked);
  const Reals tiny_and_reflected{0, 0, 0, 1e-20, 1e-20, 0, 1e-20, 1e-20};
  Reals areas(2);
  const auto with = [&](const Reals& cell) { area(2, areas, joined(tiny_and_reflected, cell)); };
  with({0, 0, 2, 0, 0, 1, 2, 1});
  CHECK(areas[1] == Approx(2));
  CHECK_THAT(message_of<NumericalError>([&] { with({0, 0, 1, 1, 2, 2, 3, 3}); }),
             has("cell 1: det(J) is ") && has("the cell is degenerate"));
  CHECK_REFUSED(NumericalError, "the cell is tangled", with({0, 0, 1, 0, 1.3, 1, 0, 1}));
  CHECK_REFUSED(NumericalError, "cell 1: coordinates has NaN as entry 7",
                with({0, 0, 1, 0, 0, 1, 1, std::nan("")}));
}

TEST_CASE("What cannot check says so", "[forms]") {
  CHECK_REFUSED(UnsupportedError, "the option check is only for",
                UfcxWriter{"p", checked}.add(NamedForm{"m", 1 * dx(Mesh{Cell::triangle})}));
}

}  // namespace
}  // namespace gemcut::test::forms_checking
