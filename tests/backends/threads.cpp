// Loops on threads: which are shared out, and what happens to the process around them.
#include <filesystem>
#include <fstream>

#include <sys/wait.h>
#include <unistd.h>

#include <gemcut/impero.hpp>
#include <gemcut/impero/loops/parallel.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/random_graph.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_threads {
namespace {

using namespace gem;
using backends::Executable;
using backends::Options;
using impero::Loop;
using impero::Store;

const Expr n = size("n"), x = variable("x", {n, 5}), y = variable("y", {n});
const Index e{n, "e"}, j{5, "j"};
const Program row_sums{{assign(y(e), index_sum(j, x(e, j) * x(e, j)))}};

Options on_threads(int count) { return {.threads = {count, 0}}; }

/// The exit status of `action`, which runs in a child process that may take half a minute.
int in_child(const std::function<int()>& action) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(action());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

std::ptrdiff_t running_threads() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

TEST_CASE("A loop is parallel only if its iterations keep to their own entries", "[threads]") {
  const Expr a = variable("a", {8 * n + 8}), b = variable("b", {n, n});
  const Expr map = index_array("map", {n}, n);
  const Index l{4, "l"}, f{n, "f"};
  const auto is_parallel = [&](impero::Block body) {
    return impero::is_parallel(Loop{e, {Loop{f, {Loop{l, std::move(body)}}}}});
  };
  const Expr at = 8 * Expr{e} + l;
  CHECK(is_parallel({Store{a(at), 1.0}, Store{a(at + 4), a(at)}}));
  CHECK(is_parallel({Store{b(f, e), y(map(e)), Store::Mode::add}}));
  CHECK(!is_parallel({Store{a(at), 1.0}, Store{a(at + 5), 1.0}}));
  CHECK(!is_parallel({Store{a(at), a(at + n)}}));
  CHECK(!is_parallel({Store{b(e, f), b(f, e)}}));
  CHECK(!is_parallel({Store{a(Expr{e} + l), 1.0, Store::Mode::add}}));
  CHECK(!is_parallel({Store{a(8 * Expr{e} + f), 1.0, Store::Mode::add}}));
  CHECK(!is_parallel({Store{y(map(e)), 1.0, Store::Mode::add}}));
  CHECK(!is_parallel({Store{variable("sum"), y(e), Store::Mode::add}}));
}

TEST_CASE("Threads are used only when asked for and only on enough work", "[threads]") {
  CHECK_THAT(backends::compile(row_sums).source(), !has("omp"));
  const Program small{{assign(variable("z", {5})(j), 1.0)}};
  CHECK_THAT(backends::compile(small, {.threads = {0}}).source(), !has("omp"));
  CHECK_THAT((Executable{small, {.threads = {0}}, impero::Batch{n}}.source()), has("omp parallel"));
  CHECK_REFUSED(InputError, "the number of threads must be from 0 to 1024, not -1",
                backends::compile(small, on_threads(-1)));

  const auto before = running_threads();
  const Executable kernel{row_sums, {.threads = {int(before) + 3}}};
  std::vector<double> in(5'000'000, 1), out(1'000'000);
  kernel({{"n", 100}, {"x", std::span{in}.first(500)}, {"y", std::span{out}.first(100)}});
  CHECK(running_threads() == before);
  kernel({{"n", out.size()}, {"x", in}, {"y", out}});
  CHECK(running_threads() > before);
  CHECK(std::ranges::count(out, 5) == std::ssize(out));
}

TEST_CASE("Results do not depend on the number of threads", "[threads]") {
  const Expr sum = variable("sum", {5});
  const Program program{{row_sums.outputs[0], assign(sum(j), index_sum(e, x(e, j) / (1 + y(e))))}};
  Random random{1};
  const Values values = random_values(parameters_of(program), random, with_size("n", 1003));
  const Values serial = run(backends::compile(program), values);
  // Each kernel is unloaded while its threads still spin.
  for (const int count : {0, 2, 3, 7}) {
    CHECK(difference(run(Executable{program, on_threads(count)}, values), serial, 0) == "");
  }
}

TEST_CASE("A child of fork may call a kernel whose threads it lacks", "[threads]") {
  const Executable kernel{row_sums, on_threads(3)};
  Random random{1};
  const Values values = random_values(kernel.parameters(), random, with_size("n", 100));
  const Values expected = run(kernel, values);
  CHECK(in_child([&] { return difference(run(kernel, values), expected, 0).empty() ? 0 : 1; }) ==
        0);
}

TEST_CASE("A compiler without OpenMP gives kernels that run on one thread", "[threads]") {
  const std::string script = empty_folder("no-openmp") / "cc";
  std::ofstream{script} << R"sh(#!/bin/sh
case "$*" in *-fopenmp*) echo no OpenMP; exit 1;; esac
exec cc "$@")sh";
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  const ScopedVariable compiler{"CC", script};
  CHECK(compiled_error(row_sums, on_threads(3), {with_size("n", 50)}) == "");
  CHECK_REFUSED(EnvironmentError, "no OpenMP",
                backends::compile(row_sums, {.device = backends::Device::openmp_target}));
}

}  // namespace
}  // namespace gemcut::test::backends_threads
