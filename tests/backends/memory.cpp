// Where temporaries are placed, how subscripts are flattened, and what is sent to a device.
#include <fstream>

#include <sys/mman.h>

#include <gemcut/backends/system.hpp>
#include <gemcut/impero.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_memory {
namespace {

using namespace gem;
using backends::Arch;
using backends::Device;
using backends::Executable;
using backends::Linearisation;
using backends::Options;
using backends::RawArgument;
using impero::Kernel;
using Memory = backends::Placement::Memory;

const Expr n = size("n"), m = size("m");

/// Multiplies each of `count` vectors by one matrix, again and again.
Program powers(const Expr& count, const Expr& length, int links) {
  const Index e{count, "e"};
  const Expr A = variable("A", {length, length});
  Index i{length};
  Expr entry = variable("x", {count, length})(e, i);
  for (int link = 0; link < links; ++link) {
    const Index next{length};
    entry = call(Function::sin, {index_sum(i, A(next, i) * entry) / 8});
    i = next;
  }
  return {{assign(variable("y", {count, length})(e, i), entry)}};
}

std::size_t scratch_arrays(const Kernel& kernel) {
  return std::ranges::count(kernel.parameters, impero::Parameter::Intent::scratch,
                            &impero::Parameter::intent);
}

TEST_CASE("A chain of temporaries takes turns in two buffers", "[memory]") {
  const Kernel constant = impero::schedule(powers(1, 400, 9));
  const double one = 400 * 8;
  CHECK(impero::stack_bytes(place_temporaries(constant, {}).body) < 2.1 * one);
  CHECK(impero::stack_bytes(place_temporaries(constant, {}, {.reuse = false}).body) > 7.9 * one);
  CHECK(scratch_arrays(place_temporaries(constant, {}, {.stack_bytes = 4000})) == 1);

  const Kernel variable = impero::schedule(powers(1, m, 9));
  CHECK(scratch_arrays(place_temporaries(variable, {})) == 2);
  CHECK(scratch_arrays(place_temporaries(variable, {}, {.reuse = false})) == 8);
  CHECK(scratch_arrays(place_temporaries(variable, {}, {Memory::heap})) == 0);
}

TEST_CASE("Shared buffers give the interpreter's values", "[memory][modes]") {
  for (const Device device : devices) {
    CHECK(compiled_error(powers(n, 130, 10), {.device = device, .threads = {2, 0}},
                         {with_size("n", 3)}) == "");
  }
}

TEST_CASE("A placement that a dialect lacks is refused", "[memory]") {
  CHECK_REFUSED(UnsupportedError,
                "only OpenMP target and OpenACC can place temporaries on a device",
                backends::compile(powers(1, m, 2), {.placement = {Memory::device}}));
  CHECK_REFUSED(
      UnsupportedError, "OpenCL C has none",
      place_temporaries(impero::schedule(powers(1, m, 2)), {.is_full_c = false}, {Memory::heap}));
}

TEST_CASE("A launch uses the caller's workspace", "[memory]") {
  const Index i{n};
  const Expr u = variable("u", {n});
  const auto runtime = build_for_host(Program{{assign(u(i), u(n - 1 - i))}}, Options{}, {});
  std::vector<double> entries{1, 2, 3}, workspace(3);
  std::int64_t count = 3;
  std::array<RawArgument, 3> arguments{{{entries.data(), 24}, {&count, 0}, {nullptr, 24}}};
  runtime->launch(arguments, 1);
  CHECK(arguments[2].data == nullptr);
  arguments[2].data = workspace.data();
  runtime->launch(arguments, 1);
  CHECK(workspace == std::vector<double>{3, 2, 1});
  CHECK(entries == std::vector<double>{1, 2, 3});
}

/// Builds a kernel with `prelude` before it and `main` after it, and returns what that prints.
std::string run_as_program(const std::string& prelude, const Executable& kernel,
                           const std::string& main) {
  const auto folder = empty_folder("program-" + backends::digest(main));
  std::ofstream{folder / "main.c"} << prelude << '\n' << kernel.source() << main;
  const auto built = backends::run_process({"cc", "-Wall", "-Wextra", "-Werror", "-fopenmp",
                                            folder / "main.c", "-lm", "-o", folder / "main"});
  return built.succeeded ? backends::run_process({folder / "main"}).output : built.output;
}

TEST_CASE("Any allocation may fail without a leak or a partial result", "[memory]") {
  const std::string counting_allocator = R"c(
    #include <omp.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    static _Atomic int calls, failing, foreign;
    static _Atomic int live[2];
    static void *take(size_t alignment, size_t bytes) {
      if (calls++ == failing) return 0;
      ++live[omp_get_thread_num()];
      foreign += omp_get_thread_num();
      return aligned_alloc(alignment, bytes);
    }
    static void give(void *memory) { --live[omp_get_thread_num()]; free(memory); }
    #define aligned_alloc take
    #define free give)c";
  const std::string main = R"c(
    int main(void) {
      double A[4] = {1, 2, 3, 4}, x[40], right[40] = {0}, untouched[40] = {0};
      for (int k = 0; k < 40; ++k) x[k] = k;
      failing = -1;
      gemcut_kernel(right, A, x, 20, 2, 1);
      const int at_start = calls;
      int faults = 0;
      for (failing = 0; failing <= 3 * at_start; ++failing) {
        double y[40] = {0};
        calls = 0;
        const int status = gemcut_kernel(y, A, x, 20, 2, 2);
        faults += status != (failing < at_start) || live[0] != 0 || live[1] != 0 ||
                  memcmp(y, status ? untouched : right, sizeof y) != 0;
      }
      printf("%d faults, %s, %s", faults, at_start > 0 ? "buffers" : "", foreign ? "slices" : "");
    })c";
  Program ordered = powers(n, m, 3);
  ordered.parameters = {variable("y", {n, m}), variable("A", {m, m}), variable("x", {n, m}), n, m};
  const Executable kernel{ordered,
                          {.arch = Arch::iso, .threads = {2, 0}, .placement = {Memory::heap}}};
  CHECK(run_as_program(counting_allocator, kernel, main) == "0 faults, buffers, slices");
}

TEST_CASE("A kernel that cannot get its memory throws", "[memory][modes]") {
  const Index i{n}, j{n}, p{n};
  const Expr outer = call(Function::sin, {cast(Expr{i} * j + p, DType::float64)});
  const Expr total = variable("total"), all = index_sum({i, j, p}, outer);
  const Program program{{assign(total, index_sum({i, j, p}, call(Function::cos, {outer / all})))}};
  for (const Options& options :
       {Options{.placement = {Memory::heap}},
        Options{.device = Device::openacc, .placement = {Memory::device}}}) {
    double result = 7;
    // The cube of this size wraps to zero.
    CHECK_THROWS_AS(backends::compile(program, options)({{"n", 1 << 22}, {"total", result}}),
                    std::bad_alloc);
    CHECK(result == 7);
  }
}

/// `a` and `b` agree in the halo of their last axis, and `b` and `c` in both.
Program three_halos() {
  const Expr h = size("h");
  const Index i{2, "i"}, j{n, "j"}, k{m, "k"};
  const Expr a = variable("a", {2, n + 2, m + 2 * h}), b = variable("b", {2, n + 4, h + m + h});
  const Expr c = variable("c", {3, 1 + n + 3, 2 * h + m});
  return {{add_to(a(i, Expr{j} + 1, k + h), b(i, Expr{j} + 4, k) * c(Expr{i} + 1, j, k + 2 * h))}};
}

TEST_CASE("Arrays share a stride only where their extents are equal", "[memory]") {
  const Executable kernel{three_halos(), {.threads = {2, 0}}};
  CHECK(occurrences(kernel.source(), "const int64_t stride") == 3);
  const std::string& source = kernel.source();
  const std::size_t helper = source.find("gemcut_kernel_share(");
  CHECK(occurrences(source.substr(helper, source.find('{', helper) - helper), "stride") == 3);
  CHECK(compiled_error(three_halos(), {.threads = {2, 0}},
                       {{{"n", {3}}, {"m", {19}}, {"h", {2}}}}) == "");
}

TEST_CASE("Linearisation is chosen array by array", "[memory]") {
  const auto source = [](const Linearisation& choice) {
    return Executable{three_halos(), {.arch = Arch::iso, .linearisation = choice}}.source();
  };
  CHECK_THAT(source(Linearisation::on()), !has("]["));
  CHECK_THAT(source(Linearisation::off()), has("double (*restrict a)[") && !has("stride"));
  CHECK_THAT(source({[](const Expr& array) { return array.symbol().name == "b"; }}),
             has("(*restrict a)") && has("*restrict b,") && has("(*restrict c)"));
  const std::string macros = source({.macros = true});
  CHECK(occurrences(macros, "#define ") == 3);
  CHECK(occurrences(macros, "b[") == 1);
}

TEST_CASE("Counters have 32 bits only where that is proved enough", "[memory]") {
  const auto narrow_loops = [](const Expr& extent, std::int64_t step, bool as_value = false) {
    const Index i{extent};
    const Expr x = variable("x", {step * extent}), y = variable("y", {extent});
    const Expr entry = as_value ? cast(Expr{i} * i, DType::float64) : x(step * Expr{i});
    return occurrences(to_string(narrow_counters(impero::schedule({{assign(y(i), entry)}}))),
                       "32 bits");
  };
  const Expr below_100 = n - 100 * floor_divide(n, 100);
  CHECK(narrow_loops(100, 1 << 20) == 1);
  CHECK(narrow_loops(below_100, 1 << 20) == 1);
  CHECK(narrow_loops(100, 1 << 25) == 0);
  CHECK(narrow_loops(below_100, 1 << 25) == 0);
  CHECK(narrow_loops(n, 1) == 0);
  CHECK(narrow_loops(100'000, 1, true) == 0);
}

TEST_CASE("An access past 2^32 entries reaches the right one", "[memory]") {
  constexpr std::int64_t side = 70'000;
  constexpr std::size_t bytes = side * side;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(memory != MAP_FAILED);
  const std::span flags{static_cast<bool*>(memory), bytes};
  flags[69'000 * side + 69] = true;
  for (const Expr& columns : {Expr{side}, n}) {
    for (Linearisation choice : {Linearisation{}, Linearisation::off(), {.macros = true}}) {
      choice.narrow = true;
      const Index i{70};
      const Expr A = variable("A", {side, columns}, DType::boolean), y = variable("y", {70});
      const Expr entry = conditional(i < columns, cast(A(1000 * Expr{i}, i), DType::float64), 0.0);
      std::vector<double> found(70);
      backends::compile({{assign(y(i), entry)}, "far", {n}},
                        {.linearisation = choice})({{"A", flags}, {"y", found}, {"n", side}});
      CHECK(found[69] == 1);
      CHECK(std::ranges::count(found, 0) == 69);
    }
  }
  munmap(memory, bytes);
}

/// It reads rows 2 to n + 2 of `x`, adds to rows 1 to n of `y`, and sets all of `z`.
Program shifted_rows() {
  const Index i{n, "i"}, j{m, "j"};
  const Expr x = variable("x", {n + 9, m});
  return {{add_to(variable("y", {n + 4, m})(Expr{i} + 1, j), x(Expr{i} + 2, j) * x(Expr{i} + 3, j)),
           assign(variable("z", {n, m})(i, j), x(Expr{i} + 2, j))}};
}

TEST_CASE("Only the rows that are used are transferred", "[memory]") {
  const auto source = [](Device device) {
    return Executable{shifted_rows(), {.device = device}}.source();
  };
  CHECK_THAT(source(Device::openmp_target),
             has("offset0 = m;") && has("offset1 = 2 * m;") && has("map(tofrom: y[offset0:count") &&
                 has("map(to: x[offset1:count") && has("map(from: z[0:count"));
  CHECK_THAT(source(Device::openacc),
             has("copy(y[offset0:") && has("copyin(x[offset1:") && has("copyout(z[0:"));

  const Kernel flat = linearise(plan_transfers(impero::schedule(shifted_rows())));
  const auto value = [&](const Expr& name) {
    const auto found = std::ranges::find(flat.derived_sizes, name, &impero::DerivedSize::size);
    return evaluate_extent(found == flat.derived_sizes.end() ? name : found->value,
                           {{"n", {6}}, {"m", {5}}});
  };
  using Ranges = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;
  Ranges ranges;
  for (const impero::Transfer& transfer : flat.transfers) {
    ranges[transfer.array.symbol().name] = {value(transfer.first), value(transfer.count)};
  }
  CHECK(ranges == Ranges{{"x", {10, 35}}, {"y", {5, 30}}, {"z", {0, 30}}});
}

TEST_CASE("A wrong transfer is caught", "[memory]") {
  const Kernel planned = plan_transfers(impero::schedule(shifted_rows()));
  const auto check = [&](const std::string& name, void (*spoil)(impero::Transfer&)) {
    Kernel kernel = planned;
    for (impero::Transfer& transfer : kernel.transfers) {
      if (transfer.array.symbol().name == name) spoil(transfer);
    }
    check_transfers(kernel);
  };
  CHECK_NOTHROW(check("x", [](auto&) {}));
  CHECK_REFUSED(InternalError, "misses an access", check("x", [](auto& t) { t.first = 3; }));
  CHECK_REFUSED(InternalError, "misses an access", check("x", [](auto& t) { t.count = n; }));
  CHECK_REFUSED(InternalError, "ends outside", check("x", [](auto& t) { t.count = n + 8; }));
  CHECK_REFUSED(InternalError, "does not send", check("x", [](auto& t) { t.to_device = false; }));
  CHECK_REFUSED(InternalError, "never set", check("y", [](auto& t) { t.to_device = false; }));
  CHECK_REFUSED(InternalError, "does not bring", check("z", [](auto& t) { t.to_host = false; }));
}

}  // namespace
}  // namespace gemcut::test::backends_memory
