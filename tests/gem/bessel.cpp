// Bessel functions, as the interpreter defines them and as they are expanded for compilation.
#include <cmath>

#include <gemcut/gem/passes/bessel.hpp>

#include "support/catch.hpp"
#include "support/run.hpp"

namespace gemcut::test::gem_bessel {
namespace {

using namespace gem;
using enum Function;

constexpr std::array kinds{bessel_j, bessel_y, bessel_i, bessel_k};

/// The function at `points`, from the interpreter alone or after the expansion.
std::vector<double> tabulate(Function kind, double order, const std::vector<double>& points,
                             bool expand) {
  const Expr x = variable("x", {points.size()});
  const Program program{{assign(variable("y", x.shape()), call(kind, {order, x}))}};
  const Values values =
      interpret(expand ? expand_bessel(program) : program, {{"x", reals(points)}});
  std::vector<double> results;
  for (const Number& value : values.at("y")) results.push_back(as_double(value));
  return results;
}

/// The value, and the size against which its error is measured.
std::pair<long double, long double> reference(Function kind, long double order, long double x) {
  if (kind == bessel_i) return {std::cyl_bessel_il(order, x), std::cyl_bessel_il(order, x)};
  if (kind == bessel_k) return {std::cyl_bessel_kl(order, x), std::cyl_bessel_kl(order, x)};
  const long double j = std::cyl_bessel_jl(order, x), y = std::cyl_neumannl(order, x);
  const long double value = kind == bessel_j ? j : y;
  return {value, x < order / 2 ? std::abs(value) : std::hypot(j, y)};
}

TEST_CASE("Expanded Bessel functions agree with the standard library", "[gem]") {
  for (const Function kind : kinds) {
    std::vector<double> points;
    const double end = kind == bessel_j || kind == bessel_y ? 1e6 : 700;
    for (double x = 1e-8; x < end; x *= x > 1 && x < 120 ? 1.04 : 1.7) points.push_back(x);
    for (const double order : {0.0, 0.3, 0.5, 1.0, 1.75, 2.0, 4.5, 6.999, 10.0, 13.25, 20.0}) {
      const std::vector<double> found = tabulate(kind, order, points, true);
      double worst = 0, at = 0;
      for (std::size_t k = 0; k < points.size(); ++k) {
        const auto [value, scale] = reference(kind, order, points[k]);
        const auto error = double(std::abs(found[k] - value) / scale);
        if (std::isnan(error) || error > worst) std::tie(worst, at) = std::pair{error, points[k]};
      }
      CAPTURE(kind, order, at);
      CHECK(worst < 2e-13);
    }
  }
}

TEST_CASE("An order next to a whole one loses no digits", "[gem]") {
  const std::vector<double> points{1e-3, 0.5, 1.9, 5};
  for (const Function kind : kinds) {
    // The mean over nu - h and nu + h differs from the value at nu by O(h^2).
    const auto below = tabulate(kind, 1 - 0x1p-30, points, true);
    const auto above = tabulate(kind, 1 + 0x1p-30, points, true);
    const auto middle = tabulate(kind, 1, points, false);
    for (std::size_t k = 0; k < points.size(); ++k) {
      CHECK((below[k] + above[k]) / 2 == Approx(middle[k]).epsilon(1e-13));
    }
  }
}

TEST_CASE("Bessel functions have their limits at zero and their parity", "[gem]") {
  for (const bool expand : {false, true}) {
    CAPTURE(expand);
    const auto at = [&](Function kind, double order, double x) {
      return tabulate(kind, order, {x}, expand).front();
    };
    for (const double order : {0.0, 0.5, 1.0, 20.0}) {
      CHECK(at(bessel_j, order, 0) == (order == 0 ? 1 : 0));
      CHECK(at(bessel_i, order, 0) == (order == 0 ? 1 : 0));
      CHECK(at(bessel_y, order, 0) == -INFINITY);
      CHECK(at(bessel_k, order, 0) == INFINITY);
    }
    CHECK(at(bessel_y, 20, 1e-300) == -INFINITY);
    CHECK(at(bessel_k, 20, 1e-300) == INFINITY);
    CHECK(at(bessel_i, 1, 1e9) == INFINITY);
    CHECK(at(bessel_k, 1, 1e9) == 0);
    for (const Function kind : kinds) {
      CHECK(std::isnan(at(kind, 1, NAN)));
      for (const double x : {5e-324, 1e300, HUGE_VAL}) CHECK_NOTHROW(at(kind, 1.25, x));
      for (const double x : {0.5, 50.0}) {
        CHECK(std::isnan(at(kind, 0.5, -x)));
        if (kind == bessel_y || kind == bessel_k) {
          CHECK(std::isnan(at(kind, 2, -x)));
        } else {
          CHECK(at(kind, 2, -x) == at(kind, 2, x));
          CHECK(at(kind, 3, -x) == -at(kind, 3, x));
        }
      }
    }
  }
}

TEST_CASE("Bessel functions compile for every device and dtype", "[gem][backends]") {
  const Index i{7};
  const Expr x = variable("x", {7});
  Program program;
  for (const Function kind : kinds) {
    const DType dtype = kind == bessel_k ? DType::complex128 : DType::float64;
    const Expr y = variable("y" + std::to_string(int(kind)), {7}, dtype);
    const Expr value = call(kind, {kind == bessel_y ? 2.5 : 1.0, cast(x(i), dtype)});
    program.outputs.push_back(add_to(y(i), value / call(Function::fabs, {value + 0.5})));
  }
  for (const backends::Device device : devices) {
    CHECK(compiled_error(program, {.device = device},
                         {{{"x", reals({0.1, 1, 2, 3, 9, 24, 60})}}}) == "");
  }
  const Expr single = call(bessel_j, {0, variable("s", {}, DType::float32)});
  CHECK(expand_bessel({{assign(variable("t", {}, DType::float32), single)}})
            .outputs.front()
            .contributions.front()
            .value.dtype() == DType::float32);
}

TEST_CASE("A Bessel function's order must be a number in range", "[gem]") {
  const Expr x = variable("x");
  CHECK_REFUSED(UnsupportedError, "bessel_j(): the order must be a number from 0 to 20, not 'x'",
                call(bessel_j, {x, x}));
  CHECK_REFUSED(UnsupportedError, "not '21'", call(bessel_k, {21, x}));
  CHECK_REFUSED(UnsupportedError, "not '-0.5'", call(bessel_y, {-0.5, x}));
  const Expr z = variable("z", {}, DType::complex128);
  CHECK_REFUSED(UnsupportedError, "a complex value is given to bessel_i",
                backends::compile({{assign(z, call(bessel_i, {0, z}))}}));
}

}  // namespace
}  // namespace gemcut::test::gem_bessel
