// Programs give the interpreter's values under every placement, linearisation and dialect.
#include "support/modes.hpp"

#include <fstream>

#include <gemcut/backends/system.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_modes {
namespace {

using namespace gem;

/// It has halos and padding, temporaries that are shared by a loop and private to one, of constant
/// and of run-time size, a sum that later loops use, a table, and an array that is partly read.
Program smoothing() {
  const Expr n = size("n"), m = size("m"), halo = size("halo");
  const Expr u = variable("u", {n + 2 * halo + 3, m + 2, 4});
  const Expr v = variable("v", {n + 2, m + 5, 3}), w = variable("w", {n, m});
  const Expr total = variable("total"), rows = variable("rows", {n, m});
  const Index i{n, "i"}, j{m, "j"}, p{m, "p"}, q{m, "q"}, k{3, "k"}, l{3, "l"}, e{n, "e"};
  const Expr table = literal({3, 3}, reals({1, 2, 3, -4, 5, 6, 7, 8, -9}), DType::float64);
  const Expr slope = u(i + halo + 1, Expr{j} + 2, l) - u(i + halo + 2, j, Expr{l} + 1);
  const Expr inner = index_sum(q, call(Function::sin, {w(i, q) * w(i, p)}));
  return {{assign(total, index_sum({e, q}, w(e, q) * u(floor_divide(e, 2) + 1, q, 0))),
           add_to(v(Expr{i} + 1, Expr{j} + 2, k), total * index_sum(l, table(k, l) * slope)),
           assign(rows(i, j), index_sum(p, call(Function::cos, {inner + w(i, j)}))),
           assign(w(i, j), w(n - 1 - i, j) + rows(i, m - 1 - j))}};
}

TEST_CASE("A program of run-time extents gives the same values in every mode", "[modes][slow]") {
  const auto sizes = [](std::int64_t n, std::int64_t m, std::int64_t halo) {
    return Values{{"n", {n}}, {"m", {m}}, {"halo", {halo}}};
  };
  for (const Mode& mode : modes_to_test(0)) {
    CAPTURE(mode.name);
    CHECK(compiled_error(smoothing(), mode.options,
                         {sizes(19, 9, 2), sizes(1, 1, 0), sizes(0, 3, 1), sizes(2, 0, 1)}) == "");
  }
}

TEST_CASE("Generated C draws no warning in any mode", "[backends][slow]") {
  const std::string path = empty_folder("mode-warnings") / "kernel.c";
  for (const auto& [name, options] : modes_to_test(0)) {
    if (options.device == backends::Device::opencl) continue;
    CAPTURE(name);
    std::ofstream{path} << compile(smoothing(), options).source();
    std::vector<std::string> command{"cc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", path};
    if (options.device != backends::Device::host) {
      command.insert(command.end(), {"-fopenmp", "-fopenacc"});
    }
    CHECK(backends::run_process(command).output == "");
  }
}

TEST_CASE("Users may take the names that the modes would use", "[backends]") {
  const Expr n = size("threads"), m = size("stride0"), u = variable("u", {n, m + 1});
  const Index i{n, "share"}, j{m, "first"};
  Expr sum = u(n - 1 - i, j);
  for (const char* name :
       {"end", "team", "failed", "p0", "u_at", "u_flat", "free", "to", "always", "buffer0",
        "extent0", "count0", "gemcut_allocate", "gemcut_kernel_share"}) {
    sum = sum + variable(name, {n, m})(i, j);
  }
  for (const Mode& mode : all_modes()) {
    if (mode.name != "host, heap, macros" && mode.name != "OpenMP target, device, off") continue;
    CAPTURE(mode.name);
    CHECK(compiled_error({{assign(u(i, j), sum)}}, mode.options) == "");
  }
}

TEST_CASE("Vectors that overlap in an input or at the end of a row are right", "[modes]") {
  const Expr n = size("n");
  const Index i{n};
  const Expr x = variable("x", {n + 21});
  Expr sum = 0.0;
  for (const int offset : {0, 1, 3, 7, 8, 9, 10, 13, 21}) {
    sum = sum + (offset + 1) * x(Expr{i} + offset);
  }
  const Program program{{assign(variable("y", {n})(i), sum)}};
  const Program adding{{add_to(variable("y", {n})(i), sum)}};
  const backends::Options options{.arch = backends::Arch::avx512};
  CHECK_THAT(compile(program, options).source(), has("GEMCUT_SHUFFLE(long8, row"));
  for (const Program& each : {program, adding}) {
    CHECK(compiled_error(each, options,
                         {with_size("n", 5), with_size("n", 16), with_size("n", 27)}) == "");
  }
}

TEST_CASE("A grid that is swept in bands is covered exactly once", "[modes]") {
  const Expr nx = size("nx"), ny = size("ny"), nz = size("nz");
  const Index x{nx}, z{nz};
  const Expr u = variable("u", {nx + 5, ny, nz}), v = variable("v", {nx, ny - 1, nz});
  const Index row{ny - 1};
  Expr sum = 0.0;
  for (int k = 0; k < 6; ++k) sum = sum + u(Expr{x} + k, Expr{row} + k % 2, z);
  const Program program{{add_to(v(x, row, z), sum)}};
  const backends::Options options{.arch = backends::Arch::avx2, .threads = {2, 0}};
  CHECK_THAT(compile(program, options).source(), has("band"));
  const auto sizes = [](std::int64_t rows, std::int64_t length) {
    return Values{{"nx", {2}}, {"ny", {rows}}, {"nz", {length}}};
  };
  CHECK(compiled_error(program, options, {sizes(70, 200), sizes(0, 3), sizes(5, 0), sizes(4, 3)}) ==
        "");
}

TEST_CASE("Random programs give the interpreter's values in random modes", "[modes][slow]") {
  const std::vector<Mode> modes = all_modes();
  for (const std::uint64_t seed : seeds(6)) {
    const Mode& mode = modes.at(seed * 13 % modes.size());
    CAPTURE(seed, mode.name);
    RandomGraph graph{mix(seed, 5)};
    const Program program = graph.program(3);
    const backends::Executable executable{program, mode.options};
    const Values values = random_values(executable.parameters(), graph.random);
    CHECK(difference(run(executable, values), interpret(program, values), graph.tolerance()) == "");
  }
}

}  // namespace
}  // namespace gemcut::test::backends_modes
