// Compiled array programs: their arguments, their proofs, their calls and their intermediates.
#include <cmath>

#include <gemcut/backends/arrays.hpp>

#include "support/catch.hpp"
#include "support/run.hpp"
#include "support/target.hpp"

namespace gemcut::test::arrays_kernels {
namespace {

using namespace arrays;
using List = std::vector<double>;

const gem::Expr n = size("n");
const Array x = placeholder("x", {n});

impero::Kernel loops_of(const NamedArrays& outputs) {
  return backends::run_passes(program_of(outputs), backends::target_for(backends::Arch::iso));
}

int count_stores(const impero::Kernel& kernel) {
  int count = 0;
  impero::for_each<impero::Store>(kernel.body, [&](const impero::Store&) { ++count; });
  return count;
}

TEST_CASE("A call that is nearly like the last one is still checked", "[arrays][target]") {
  const Kernel kernel = on_target({{"y", placeholder("a") * x + sum(arange(size("m")))}});
  List y(2), other(2);
  const List first{1, 2}, second{3, 4};
  const auto after_a_good_call = [&](std::initializer_list<Argument> arguments) {
    kernel({{"x", first}, {"a", 1.0}, {"m", 0}, {"y", y}});
    kernel(arguments);
  };
  after_a_good_call({{"x", second}, {"a", 2.0}, {"m", 0}, {"y", other}});
  CHECK(y == List{1, 2});
  CHECK(other == List{6, 8});
  after_a_good_call({{"x", second}, {"a", 2}, {"m", 3}, {"y", y}});
  CHECK(y == List{9, 11});
  after_a_good_call({{"y", y}, {"a", 1.0}, {"m", 0}, {"x", other}});
  CHECK(y == List{6, 8});
  after_a_good_call({{"x", View{&second[1], {{2, -1}}}}, {"a", 1.0}, {"m", 0}, {"y", y}});
  CHECK(y == List{4, 3});
  const auto refuses = [&](const char* fault, const View& from, const View& to) {
    CHECK_REFUSED(InputError, fault,
                  after_a_good_call({{"x", from}, {"a", 1.0}, {"m", 0}, {"y", to}}));
  };
  refuses("overlaps", y, y);
  refuses("is const", first, second);
  refuses("has shape", List(3), y);
  refuses("holds float32", std::vector<float>(2), y);
}

TEST_CASE("Sizes are inferred from the arguments, and checked at each call", "[arrays][target]") {
  const Array edges = placeholder("edges", {2 * n + 1});
  const Kernel kernel =
      on_target({{"y", placeholder("a") * slice(edges, {{1, {}, 2}})},
                 {"count", arange(size("m")) + placeholder("k", {}, DType::int32)}});
  List y(2);
  std::vector<std::int64_t> count(3);
  const List values{0, 1, 2, 3, 4};
  kernel({{"edges", values}, {"a", 2}, {"k", 5}, {"y", y}, {"count", count}});
  CHECK(y == List{2, 6});
  CHECK(count == std::vector<std::int64_t>{5, 6, 7});

  const auto call_with = [&](const List& edges, List& y, std::int64_t k = 0) {
    kernel({{"edges", edges}, {"a", 0.5}, {"k", k}, {"y", y}, {"count", count}});
  };
  List empty;
  call_with({1}, empty);
  CHECK_REFUSED(InputError, "'edges' has shape (4,), but must have (1 + 2 * n,), which is (5,)",
                call_with(List(4), y));
  CHECK_REFUSED(InputError, "'k' is out of range for int32",
                call_with(values, y, std::int64_t{1} << 40));
  CHECK_REFUSED(InputError, "'edges' is missing",
                kernel({{"y", y}, {"count", count}, {"a", 1}, {"k", 1}}));
  CHECK_REFUSED(InputError, "no argument 'z'", kernel({{"z", y}}));
  CHECK_REFUSED(InputError, "'y' is given twice", kernel({{"y", y}, {"y", y}}));
  CHECK_REFUSED(
      InputError, "'y' is const",
      kernel({{"edges", values}, {"a", 2}, {"k", 5}, {"y", std::as_const(y)}, {"count", count}}));
  CHECK(y == List{2, 6});
}

TEST_CASE("A size that the shapes leave open must be given", "[arrays][target]") {
  const Kernel kernel = on_target({{"y", placeholder("half", {floor_divide(n, 2)}) * n}});
  const List half{1, 2};
  List y(2);
  CHECK_REFUSED(InputError, "'n' must be given", kernel({{"half", half}, {"y", y}}));
  kernel({{"half", half}, {"y", y}, {"n", 5}});
  CHECK(y == List{5, 10});
}

TEST_CASE("A failed proof gives a counterexample, even if the array would be inlined", "[arrays]") {
  const auto shifted = [](const Array& a) {
    return index_lambda({n}, [&](auto i) { return a(i + 1); });
  };
  CHECK_REFUSED(InputError, "for example where i = 0, n = 1", loops_of({{"y", shifted(x)}}));
  CHECK_REFUSED(InputError, "for example where", loops_of({{"y", shifted(arange(n))}}));
  CHECK_REFUSED(InputError, "n = 0", loops_of({{"y", x(0)}}));
  CHECK_REFUSED(InputError, "may be out of bounds",
                loops_of({{"y", take(x, placeholder("k", {3}, DType::int32))}}));
  CHECK_REFUSED(InputError, "may be out of bounds",
                loops_of({{"y", take(x, index_placeholder("k", {3}, n) + 1)}}));
  CHECK_NOTHROW(loops_of({{"y", take(x, slice(index_placeholder("k", {n}, n - 1) + 1, {{1}}))}}));
  CHECK_NOTHROW(loops_of({{"y", index_lambda({n}, [](auto i) {
                             return where(i + 1 < n, x(i + 1), x((i + 7) % n));
                           })}}));
}

TEST_CASE("Index data is checked before it is used, and may bound a sum", "[arrays][target]") {
  const gem::Expr stored = size("stored");
  const Array starts = index_placeholder("starts", {n + 1}, stored + 1);
  const Array columns = index_placeholder("columns", {stored}, n);
  const Array values = data("values", List{1, 2, 3, 4});
  const Array entries = placeholder("entries", {stored});
  const Kernel product = on_target({{"y", sum(values) + index_lambda({n}, [&](auto i) {
                                            return sum.over(starts(i), starts(i + 1), [&](auto k) {
                                              return entries(k) * x(columns(k));
                                            });
                                          })}});
  List y(3);
  const auto multiply = [&](const std::vector<int>& first, const std::vector<int>& column) {
    product({{"starts", first},
             {"columns", column},
             {"entries", List{1, 2, 3}},
             {"x", List{1, 10, 100}},
             {"y", y}});
  };
  multiply({0, 2, 2, 3}, {0, 2, 1});
  CHECK(y == List{211, 10, 40});
  CHECK_REFUSED(InputError, "'columns' has 3 at position 1, outside [0, 3)",
                multiply({0, 1, 2, 3}, {0, 3, 1}));
  CHECK_REFUSED(InputError, "'starts' has 4 at position 3", multiply({0, 1, 2, 4}, {0, 2, 1}));
  CHECK(y == List{211, 10, 40});
}

TEST_CASE("Subscripts may come through other index arrays", "[arrays]") {
  const gem::Expr cells = size("cells");
  const Array nodes = index_placeholder("nodes", {cells}, n);
  const Array next = take(nodes, index_placeholder("next", {cells}, cells));
  List y(4);
  compile({{"y", take(x, stack({nodes, next}))}})(
      {{"x", List{1, 2, 3}}, {"nodes", std::vector{2, 0}}, {"next", std::vector{1, 1}}, {"y", y}});
  CHECK(y == List{3, 1, 1, 1});
  CHECK_REFUSED(InputError, "may be out of bounds",
                loops_of({{"y", take(x, stack({nodes, next + 1}))}}));
}

TEST_CASE("Outputs are computed in the order of their dependences", "[arrays][target]") {
  const Array y = placeholder("y", {n});
  const Kernel kernel = on_target({{"total", sum(y)}, {"flags", y > 4}, {"y", 2 * roll(x, 1)}});
  List values(3);
  List total(1);
  std::array<bool, 3> flags{};
  kernel({{"x", List{1, 2, 3}}, {"y", values}, {"total", total}, {"flags", flags}});
  CHECK(values == List{6, 2, 4});
  CHECK(total == List{12});
  CHECK(flags == std::array{true, false, false});
}

TEST_CASE("An array has one value, even if it reads what is updated in place", "[arrays]") {
  // A stage of a low-storage Runge-Kutta method.
  const Array k = placeholder("k", {n});
  const Array slope = roll(x, 1) - x;
  const Array next_k = 2 * k + slope;
  const Array next_x = x + 10 * next_k;
  const Kernel stage =
      compile({{"x", next_x}, {"k", next_k}, {"residual", max(slope)}, {"change", next_x - x}});
  List xs{1, 2, 4}, ks{1, 1, 1}, residual(1), change(3);
  stage({{"x", xs}, {"k", ks}, {"residual", residual}, {"change", change}});
  CHECK(ks == List{5, 1, 0});
  CHECK(xs == List{51, 12, 4});
  CHECK(residual == List{3});
  CHECK(change == List{50, 10, 0});
  CHECK_REFUSED(InputError, "would overwrite its old value",
                program_of({{"x", x + k}, {"k", k - x}}));
}

TEST_CASE("Bound data may hold subscripts, which are checked against each call's sizes",
          "[arrays]") {
  const Kernel pick = compile({{"y", take(x, data("picks", std::vector{2, 0}, n))}});
  List y(2);
  pick({{"x", List{5, 6, 7}}, {"y", y}});
  CHECK(y == List{7, 5});
  CHECK_REFUSED(InputError, "has 2 at position 0", pick({{"x", List{5, 6}}, {"y", y}}));
}

TEST_CASE("Any byte but 0 that a C kernel gives for a boolean is true", "[arrays]") {
  const CKernel flag{"flag", "void flag(uint8_t* y) { *y = 4; }", {{{}, DType::boolean}}};
  List y(1);
  compile({{"y", 2.0 * call(flag, {})[0]}})({{"y", y}});
  CHECK(y[0] == 2);
}

TEST_CASE("A C kernel may have the name of a function of the C library", "[arrays]") {
  const auto called = [](const char* name) {
    return compile({{"y", call({name, "void step(double* y) { *y = 7; }", {{}}}, {})[0]}});
  };
  List y(1);
  called("step")({{"y", y}});
  CHECK(y[0] == 7);
  CHECK_REFUSED(EnvironmentError, "implicit declaration", called("advance"));
}

TEST_CASE("A user's C kernel takes sub-arrays and scalars, and gives several results", "[arrays]") {
  const CKernel scale{"scale",
                      R"(
#include <complex.h>
static void scale(int64_t count, const double* row, double by, const double complex* turn,
                  double complex* scaled, int32_t* largest) {
  *largest = 0;
  for (int k = 0; k < count; ++k) {
    scaled[k] = by * row[k] * *turn;
    if (row[k] > row[*largest]) *largest = k;
  }
})",
                      {{{3}, DType::complex128}, {{}, DType::int32}}};
  const Array rows = placeholder("I", {n, 3});
  const auto result = [&](std::size_t k) {
    return index_lambda(
        {n}, [&](auto e) { return call(scale, {3, (rows + 1)(e), x(e), gem::Complex{0, 1}})[k]; });
  };
  const Kernel kernel = compile({{"scale", imag(result(0))}, {"largest", result(1)}});
  List scaled(6);
  std::vector<int> largest(2);
  kernel(
      {{"I", List{0, 2, 1, 5, 4, 3}}, {"x", List{1, 10}}, {"scale", scaled}, {"largest", largest}});
  CHECK(scaled == List{1, 3, 2, 60, 50, 40});
  CHECK(largest == std::vector{1, 0});
  CHECK_REFUSED(InputError, "not a C identifier",
                compile({{"y", call(CKernel{"f(); g", "", {{}}}, {})[0]}}));
#if GEMCUT_TEST_OPENCL
  CHECK_REFUSED(UnsupportedError, "'scale'",
                compile({{"y", result(1)}}, {.device = backends::Device::opencl}));
#endif
}

TEST_CASE("The user may override where an intermediate lives, and its name is kept", "[arrays]") {
  const Array slow = exp(sin(x)).named("flux */ double");
  for (const Storage storage :
       {Storage::automatic, Storage::stored, Storage::inlined, Storage::function}) {
    const Array a = slow.with(storage);
    const Kernel kernel =
        compile({{"for", slice(a, {{1}}) - slice(a, {{{}, -1}})}}, {.arch = backends::Arch::iso});
    const std::string& source = kernel.source();
    CAPTURE(source);
    CHECK((occurrences(source, "flux_double") > 0) == (storage != Storage::inlined));
    CHECK((occurrences(source, "flux_double(") > 0) == (storage == Storage::function));
    CHECK((occurrences(source, "exp(") == 1) == (storage != Storage::inlined));
    List y(1);
    kernel({{"x", List{0, 1}}, {"for", y}});
    CHECK(y[0] == Approx(std::exp(std::sin(1)) - 1));
  }
}

TEST_CASE("A large intermediate that is read at a few places becomes a function",
          "[arrays][target]") {
  Array a = placeholder("x", {1000});
  a = index_lambda({1000}, [&](auto i) {
    Array value = a(i);
    for (int k = 0; k < 40; ++k) value = value * value - 0.5;
    return value;
  });
  const gem::Program program = program_of({{"y", a(0) + a(1) + a(500) + a(998) + a(999)}});
  CHECK_THAT(backends::compile(program).source(), has("helper("));
  CHECK(compiled_error(program, {.device = target()}) == "");
}

TEST_CASE("Shared work is never duplicated exponentially", "[arrays]") {
  const auto smoothed = [](int steps, Storage storage) {
    Array a = placeholder("x", {n + (1 << steps)});
    for (int k = steps; k-- > 0;) {
      a = index_lambda({n + (1 << k)}, [&](auto i) {
            return a(i) * a(i + (1 << k));
          }).with(storage);
    }
    return NamedArrays{{"y", a}};
  };
  CHECK(count_stores(loops_of(smoothed(30, Storage::automatic))) < 1000);
  CHECK_REFUSED(UnsupportedError, "marked as inlined", loops_of(smoothed(30, Storage::inlined)));
}

TEST_CASE("A chain 100,000 deep does not overflow the stack", "[arrays][slow]") {
  Array a = x;
  for (int k = 0; k < 50'000; ++k) a = a * a + 0.25;
  CHECK(count_stores(loops_of({{"y", a}})) >= 50'000);
}

TEST_CASE("Each of C99's functions gives what the interpreter does", "[arrays][target]") {
  const Array u = placeholder("u", {9});
  const Array v = 0.51 + 0.4 * u;
  Arrays values{acosh(1 + v), isnan(sqrt(u)), isfinite(1 / u),
                signbit(u),   u % 0.3125,     floor_divide(u, v)};
  for (int f = int(gem::Function::atanh); f <= int(gem::Function::remainder); ++f) {
    const auto function = static_cast<gem::Function>(f);
    values.push_back(call(function, f < int(gem::Function::fdim) ? Arrays{v} : Arrays{u, v}));
  }
  CHECK(compiled_error(program_of({{"y", stack(values)}}), {.device = target()}) == "");
}

TEST_CASE("fma rounds once, and ldexp, frexp and modf are exact", "[arrays]") {
  const List values{0.1, -3.75, 0, 5e-324, 1e300, -HUGE_VAL, 1 + 0x1p-52, 7, -1e-310};
  const std::vector<std::int64_t> exponents{3, -1, 9, 2097, -2060, 1, -1075, 1L << 40, -3};
  const auto [mantissa, exponent] = frexp(x);
  const Array k = placeholder("k", {n}, DType::int64);
  const NamedArrays outputs{
      {"y", stack({fma(x, 10, -1), ldexp(x, k), mantissa, exponent, modf(x).first}, 1)},
      {"z", ldexp(x, 2) + fma(x, x, x)}};
  for (const backends::Device device : devices) {
    List y(5 * values.size()), z(values.size());
    compile(outputs, {.device = device})({{"x", values}, {"k", exponents}, {"y", y}, {"z", z}});
    List expected;
    for (std::size_t j = 0; j < values.size(); ++j) {
      const double v = values[j];
      int power = 0;
      double whole = 0;
      const double scaled = std::ldexp(v, int(std::min<std::int64_t>(exponents[j], 9999)));
      expected.insert(expected.end(), {std::fma(v, 10, -1), scaled, std::frexp(v, &power),
                                       double(power), std::modf(v, &whole)});
    }
    CHECK(y == expected);
    CHECK(z[7] == 84);
  }
  const Array u = placeholder("u", {16}, DType::float32);
  CHECK(compiled_error(program_of({{"y", fma(u, roll(u, 1), ldexp(u, -30))}})) == "");
  CHECK_REFUSED(InputError, "expected integer exponents", ldexp(x, x));
}

}  // namespace
}  // namespace gemcut::test::arrays_kernels
