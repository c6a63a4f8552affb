// Calling kernels: scalar types, options, batches, devices and expressions at points.
#include <complex>
#include <thread>

#include "forms/sample_cell.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gemcut::test::forms_kernels {
namespace {

using namespace forms;
using Complex = std::complex<double>;

template <class T>
std::vector<T> converted(const Reals& values) {
  return {values.begin(), values.end()};
}

template <class T>
bool is_near(const std::vector<T>& found, const Reals& expected) {
  return std::ranges::equal(found, expected, [](T a, double b) {
    return std::abs(Complex{a} - b) < 500 * std::numeric_limits<decltype(std::real(a))>::epsilon();
  });
}

Reals slice(const Reals& all, std::size_t item, std::size_t size) {
  return {&all[item * size], &all[item * size] + size};
}

TEMPLATE_TEST_CASE("Each scalar type gives the same matrix", "[forms]", float, std::complex<float>,
                   std::complex<double>) {
  using Real = decltype(std::real(TestType{}));
  const SampleCell cell{Cell::triangle, bent, 2};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V};
  const Constant c{"c"};
  const Form form = (exp(w) * inner(grad(u), grad(v)) + c * inner(u, v)) * dx({.degree = 4});
  const Reals values = random_reals(6), expected = cell.tensor(form, {{w, values}, {c, 2.0}});
  for (const Device device : devices) {
    std::vector<TestType> matrix(36);
    compile(form, {.scalar_type = backends::dtype_of<TestType>(), .device = device})(
        matrix, converted<Real>(cell.coordinates),
        {{w, converted<TestType>(values)}, {c, TestType{2}}});
    CHECK(is_near(matrix, expected));
  }
}

TEST_CASE("Cells in the lanes give what one cell at a time does", "[forms]") {
  const SampleCell cell{Cell::quadrilateral};
  const Space V{cell.mesh, lagrange(3)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V};
  const Constant c;
  const Form a = c * exp(w) * inner(grad(u), grad(v)) * dx({.degree = 7});
  const Form form = std::array{action(a, w), a, w * u * v * ds}.at(GENERATE(0, 1, 2));
  const BatchKernel in_lanes = compile_batch(form, {.arch = Arch::avx2, .cells_in_lanes = true});
  const BatchKernel in_turn = compile_batch(form, {.cells_in_lanes = false});
  CHECK_THAT(in_lanes.source(), has("++group"));
  CHECK_THAT(in_turn.source(), !has("++group"));
  for (const int count : {0, 1, 4, 11}) {
    Reals x;
    std::vector<Entity> facets;
    for (int k = 0; k < count; ++k) {
      x = joined(x, added(cell.coordinates, 0.05, random_reals(8, k)));
      if (form.parts()[0].first != IntegralType::cell) facets.push_back({k % 4});
    }
    const Reals values = random_reals(16 * count);
    Reals found(count * (form.rank() == 1 ? 16 : 256), NAN), expected = found;
    in_lanes(count, found, x, {{w, values}, {c, 2.0}}, facets);
    in_turn(count, expected, x, {{w, values}, {c, 2.0}}, facets);
    CHECK(distance(found, expected) < 1e-13);
  }
}

TEST_CASE("Complex forms conjugate as UFL does", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(1)});
  const Constant a{"a"}, b{"b"};
  const Complex p{1, 2}, q{-3, 1}, i{0, 1};
  const Options options{.scalar_type = DType::complex128};
  std::vector<Complex> found(6);
  const Expr one = as_vector({a}), other = as_vector({b});
  compile(as_vector({inner(one, other), dot(one, other), outer(one, other)(0, 0), real(a),
                     imag(a) * i, abs(b * b)}),
          {1, 1, {0.5}}, options)(found, cell.coordinates, {{a, p}, {b, q}});
  const std::vector<Complex> expected{p * std::conj(q), p * q, std::conj(p) * q, 1, 2.0 * i, 10};
  for (int k = 0; k < 6; ++k) CHECK(std::abs(found[k] - expected[k]) < 1e-14);

  const Form form = 2 * inner(a * Dx(u, 0), v) * dx;
  found.resize(4);
  compile(form, options)(found, cell.coordinates, {{a, p}});
  CHECK(std::abs(found[2] + p) < 1e-14);
  compile(adjoint(form), options)(found, cell.coordinates, {{a, p}});
  CHECK(std::abs(found[1] + std::conj(p)) < 1e-14);
}

TEST_CASE("The diagonal alone is the matrix's", "[forms]") {
  const SampleCell cell{GENERATE(Cell::triangle, Cell::hexahedron)};
  const Space V{cell.mesh, vector(lagrange(2))};
  const auto [u, v] = arguments(V);
  const Form form = (inner(sym(grad(u)), grad(v)) + u[0] * v[1]) * dx;
  const Reals matrix = cell.tensor(form);
  Reals diagonal(V.dof_count()), expected;
  for (int k = 0; k < V.dof_count(); ++k) expected.push_back(matrix[k * (V.dof_count() + 1)]);
  compile(form, {.diagonal = true})(diagonal, cell.coordinates);
  CHECK(distance(diagonal, expected) < 1e-13);
}

TEST_CASE("Code for each processor gives the same matrix", "[forms]") {
  const SampleCell cell{Cell::tetrahedron};
  const auto [u, v] = arguments(Space{cell.mesh, lagrange(2)});
  const Form form = coordinate(cell.mesh)[0] * inner(grad(u), grad(v)) * dx;
  const Reals expected = cell.tensor(form, {}, {}, {.arch = Arch::iso});
  for (const Arch arch : {Arch::avx512, Arch::avx2, Arch::sse2, Arch::neon}) {
    CHECK(distance(cell.tensor(form, {}, {}, {.arch = arch}), expected) < 1e-13);
  }
}

TEMPLATE_TEST_CASE("A batch gives what its items give one by one, on each device", "[forms]", float,
                   double, std::complex<float>, std::complex<double>) {
  using Real = decltype(std::real(TestType{}));
  constexpr int count = 11;
  const SampleCell cell{Cell::tetrahedron};
  const Space V{cell.mesh, lagrange(2)};
  const auto [u, v] = arguments(V);
  const Coefficient w{V, "count"};
  const Constant c{"c", {3}};
  const int sides = GENERATE(0, 1, 2);
  const Expr flux = w * dot(c, grad(u));
  const Form form =
      sides == 2 ? inner(avg(flux), jump(v)) * dS : inner(flux, v) * (sides == 1 ? ds : dx);
  const int cells = std::max(sides, 1), size = 100 * cells * cells;
  Reals coordinates;
  std::vector<Entity> entities;
  for (int k = 0; k < count * cells; ++k) {
    coordinates = joined(coordinates, added(cell.coordinates, 0.1, random_reals(12, k)));
    if (sides > 0) entities.push_back({k % 4, sides == 2 ? k % 6 : 0});
  }
  const Reals values = random_reals(count * cells * 10), direction = random_reals(3);

  const Kernel kernel = compile(form);
  Reals expected, one(size);
  for (int k = 0; k < count; ++k) {
    kernel(one, slice(coordinates, k, 12 * cells),
           {{w, slice(values, k, 10 * cells)}, {c, direction}},
           std::span{entities}.subspan(k * sides, sides));
    expected = joined(expected, one);
  }
  for (const Device device : devices) {
    const BatchKernel batch =
        compile_batch(form, {.scalar_type = backends::dtype_of<TestType>(), .device = device});
    std::vector<TestType> all(count * size, 1), none;
    batch(count, all, converted<Real>(coordinates),
          {{w, converted<TestType>(values)}, {c, converted<TestType>(direction)}}, entities);
    CHECK(is_near(all, expected));
    CHECK_NOTHROW(
        batch(0, none, std::vector<Real>{}, {{w, none}, {c, converted<TestType>(direction)}}));
  }
}

TEST_CASE("An expression is tabulated by point, then by entry, then by DoF", "[forms]") {
  const SampleCell cell{Cell::triangle, [](const Point& X) { return Point{2 * X[0], 4 * X[1]}; }};
  const Expr x = coordinate(cell.mesh), u = trial_function(Space{cell.mesh, lagrange(1)});
  const Points points{2, 2, {0.5, 0.25, 0, 1}};
  Reals table(12);
  compile(u * x, points)(table, cell.coordinates);
  CHECK(distance(table, {0.25, 0.5, 0.25, 0.25, 0.5, 0.25, 0, 0, 0, 0, 0, 4}) < 1e-14);
  table.resize(8);
  compile_batch(x, points)(2, table, joined(cell.coordinates, {1, 1, 3, 1, 1, 5}));
  CHECK(distance(table, {1, 1, 0, 4, 2, 2, 1, 5}) < 1e-14);
  table.resize(2);
  compile(x + facet_normal(cell.mesh), {1, 1, {0.25}})(table, cell.coordinates, {}, {{1}});
  CHECK(distance(table, {-1, 1}) < 1e-14);
}

TEST_CASE("Bindings that are kept see a variable change, and own a temporary number", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const Constant a{"a"}, b{"b"}, unused{"unused"};
  const Kernel kernel = compile((a + b) * dx(cell.mesh));
  double time = 1, total = 0;
  std::vector<Binding> bindings;
  bindings.emplace_back(Expr{a}, 10.0);
  bindings.emplace_back(b, time);
  bindings.emplace_back(unused, 5.0);
  time = 2;
  kernel(total, cell.coordinates, bindings);
  CHECK(total == Approx(12));
}

TEST_CASE("A kernel takes any number of functions, with one name or none", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  Expr total = 0;
  std::vector<Binding> bindings;
  for (int k = 1; k <= 20; ++k) {
    const Constant c{k % 2 == 0 ? "A" : ""};
    total = total + k * c;
    bindings.emplace_back(c, 1.0 / k);
  }
  CHECK(cell.value(total * dx(cell.mesh), bindings) == Approx(20));
}

TEST_CASE("Threads may share a kernel", "[forms]") {
  const SampleCell cell{Cell::interval, unmoved};
  const Constant c{"c"};
  const Kernel kernel = compile(c * dx(cell.mesh));
  Reals totals(2);
  const auto work = [&](int thread) {
    for (int k = 0; k < 1000; ++k) {
      double value = 0;
      kernel(value, cell.coordinates, {{c, thread + 1.0}});
      totals[thread] += value;
    }
  };
  std::thread other{work, 1};
  work(0);
  other.join();
  CHECK(distance(totals, {1000, 2000}) < 1e-13);
}

}  // namespace
}  // namespace gemcut::test::forms_kernels
