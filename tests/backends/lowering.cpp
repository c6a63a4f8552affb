// The generated code: its names, its stages, and the cases that random programs seldom reach.
#include <cmath>

#include <gemcut/gem/arithmetic.hpp>

#include "support/catch.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_lowering {
namespace {

using namespace gem;
using backends::Arch;
using backends::Device;

void check_on_every_device(const Program& program, const std::vector<Values>& given = {{}}) {
  for (const Device device : devices) {
    CHECK(compiled_error(program, {.device = device, .arch = Arch::avx2}, given) == "");
  }
}

TEST_CASE("Any text may name a kernel or a variable or an index", "[backends]") {
  const Index i{8, "for\n#error \\"};
  Expr sum = 0;
  for (const char* name : {"",
                           "int",
                           "sin",
                           "y0",
                           "a b",
                           "a_b",
                           "κ",
                           "double4",
                           "long4",
                           "table0",
                           "double4_unaligned",
                           "INFINITY",
                           "gemcut_arguments",
                           "global",
                           "dot",
                           "vload4",
                           "*/ \"",
                           "t0",
                           "int64_t",
                           "_Bool"}) {
    sum = sum + variable(name, {8})(i);
  }
  const Expr table = literal({8}, reals({1, 2, 3, 4, 5, 6, 7, 8}), DType::float64);
  const Program program{{assign(variable("y\n#error", {8})(i), sum * table(i))}, "my kernel"};
  check_on_every_device(program);
  for (const char* name : {"floor", "isnan", "entry", "arguments"}) {
    CAPTURE(name);
    CHECK(compiled_error({program.outputs, name}, {.arch = Arch::avx2}) == "");
  }
}

TEST_CASE("Generated code keeps the user's names and uses vectors", "[backends]") {
  const Index dof{16, "dof"};
  const Program program{{assign(variable("flux", {16})(dof), 2 * variable("kappa", {16})(dof))}};
  const std::string vectors = compile(program, backends::Options{.arch = Arch::avx2}).source();
  const std::string scalars = compile(program, backends::Options{.arch = Arch::iso}).source();
  CHECK_THAT(vectors, has("const double *restrict kappa") && has("double4"));
  CHECK_THAT(scalars, has("flux[") && has("dof") && !has("double4"));
}

TEST_CASE("An observer is shown every stage", "[backends]") {
  std::map<std::string, std::string> stages;
  const auto observer = [&](std::string_view stage, const std::string& text) {
    stages.emplace(stage, text);
  };
  const auto kernel =
      backends::compile({{assign(variable("y"), pow(variable("x"), 2))}}, {.observer = observer});
  CHECK_THAT(stages.at("input"), has("pow(x, 2)"));
  CHECK_THAT(stages.at("schedule"), has("y = x * x"));
  CHECK(stages.at("source") == kernel.source());
}

TEST_CASE("Architectures are parsed by name", "[backends]") {
  CHECK(backends::parse_arch("neon") == Arch::neon);
  CHECK_REFUSED(InputError, "unknown architecture 'z80'; expected one of native, avx512",
                backends::parse_arch("z80"));
}

TEST_CASE("Every function gives the interpreter's values in every dtype", "[backends]") {
  const Index i{7};
  for (const DType complex : {DType::complex64, DType::complex128}) {
    Program program;
    for (const DType dtype : {part_type(complex), complex}) {
      const std::string suffix{name_of(dtype)};
      const int count = int(is_real(dtype) ? Function::copysign : Function::pow) + 1;
      const Expr x = variable("x" + suffix, {7}, dtype),
                 y = variable("y" + suffix, {count, 7}, dtype);
      Output& output = program.outputs.emplace_back(y, Output::Mode::overwrite);
      for (int f = 0; f < count; ++f) {
        Exprs arguments{0.5 + x(i) / 4, x(i) + 0.01};
        arguments.resize(arity_of(Function(f)));
        output.contribute(y(f, i), call(Function(f), arguments));
      }
    }
    Random random{0};
    const Values values = random_values(parameters_of(program), random);
    for (const Device device : devices) {
      CHECK(difference(run(backends::compile(program, {.device = device}), values),
                       interpret(program, values),
                       complex == DType::complex64 ? 1e-5 : 1e-13) == "");
    }
  }
}

TEST_CASE("Integer division rounds down and never traps", "[backends]") {
  const Index i{7}, j{7};
  const Expr q = variable("q", {7, 7}, DType::int64), p = variable("p", {7}, DType::int32);
  const Values values{{"p", reals({-7, -2, -1, 0, 1, 3, 7})}};
  check_on_every_device({{assign(q(i, j), floor_divide(p(i), p(j)))}}, {values});
}

TEST_CASE("Integers keep 64 bits in C", "[backends]") {
  const Expr q = variable("q", {2}, DType::int64), p = variable("p", {}, DType::int32);
  const Expr wide = cast(p, DType::int64);
  const Output output = assign(q(0), wide * wide + floor_divide(wide, 3))
                            .contribute(q(1), conditional(p < 0, 1, 2'000'000'000) * 4);
  check_on_every_device({{output}}, {{{"p", {2e6}}}});
}

TEST_CASE("A comparison with a NaN is false in vectors too", "[backends]") {
  const Index i{8};
  const Expr x = variable("x", {8}), y = variable("y", {8});
  const Expr inside = logical_and(logical_not(x(i) < 0), logical_not(1 <= x(i)));
  const auto kernel = backends::compile({{assign(y(i), conditional(inside, 1.0, 2.0))}});
  const Values values{{"x", reals({NAN, -1, 0, 0.5, 1, INFINITY, -0.0, NAN})},
                      {"y", std::vector<Number>(8)}};
  CHECK(run(kernel, values).at("y") == reals({1, 2, 1, 1, 2, 2, 1, 1}));
}

TEST_CASE("Vectors that overlap from one iteration to the next all add up", "[backends]") {
  const Index i{size("n")}, j{4};
  const Program program{{add_to(variable("y", {size("n") + 3})(Expr{i} + j), variable("a"))}};
  CHECK(compiled_error(program, {.arch = Arch::sse2}, {with_size("n", 7)}) == "");
}

TEST_CASE("Arrays without entries and programs without work are fine", "[backends]") {
  const Expr empty = variable("empty", {0, 3});
  check_on_every_device({{assign(empty, 1.0), Output{variable("y", {3}), Output::Mode::overwrite}},
                         "nothing",
                         {variable("unused"), size("n")}});
}

}  // namespace
}  // namespace gemcut::test::backends_lowering
