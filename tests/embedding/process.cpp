// The libraries print nothing, leave the process as they found it, and do not depend on its state.
#include <cfenv>
#include <clocale>
#include <csignal>
#include <fstream>
#include <limits>

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gemcut/backends/arrays.hpp>
#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/system.hpp>

#include "assembly/sample_mesh.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gemcut::test::embedding_process {
namespace {

using namespace forms;

std::map<std::string, std::string> state_of_process() {
  std::map<std::string, std::string> state;
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (int number = 1; number < SIGSYS; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    state["signal " + std::to_string(number)] =
        std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler)) +
        (sigismember(&blocked, number) == 1 ? ", blocked" : "");
  }
  for (char** entry = environ; *entry != nullptr; ++entry) state["environment"] += *entry;
  const mode_t mask = umask(0);
  umask(mask);
  state["umask"] = std::to_string(mask);
  state["folder"] = std::filesystem::current_path();
  state["locale"] = std::setlocale(LC_ALL, nullptr) + std::locale{}.name();
  state["rounding"] = std::to_string(std::fegetround());
  state["traps"] = std::to_string(fegetexcept());
  const volatile double least = std::numeric_limits<double>::min();
  const volatile double half = least / 2;
  state["denormals"] = half * 2 == least ? "kept" : "flushed";
  for (const char* name : {"omp_get_max_threads", "omp_get_dynamic", "omp_get_max_active_levels"}) {
    if (void* get = dlsym(RTLD_DEFAULT, name)) {
      state[name] = std::to_string(reinterpret_cast<int (*)()>(get)());
    }
  }
  const std::filesystem::directory_iterator files{"/proc/self/fd"};
  state["open files"] = std::to_string(std::distance(begin(files), end(files)));
  return state;
}

void check_keeps_the_state(const std::function<void()>& action) {
  const auto before = state_of_process();
  action();
  for (const auto& [name, value] : state_of_process()) {
    CAPTURE(name);
    CHECK(value == before.at(name));
  }
}

/// Compiles and runs with each library. It returns the code that it has written.
std::string use_the_host() {
  const SampleMesh box{Cell::quadrilateral, 3};
  const assembly::Dofs dofs = box.dofs(2, 2);
  const Coefficient w{dofs.space()};
  const Expr F = identity(2) + 0.125 * grad(w);
  const Form energy = (inner(F, F) - 1234.5 * ln(det(F))) * dx({.degree = 5});
  const Form jacobian = derivative(derivative(energy, w), w);
  const Reals still(dofs.count()), x = random_reals(int(dofs.count()));
  Reals y(x.size());
  const assembly::Operator op{jacobian, box.whole, dofs, {{w, dofs, still}}, {.threads = {3}}};

  UfcxWriter writer{"plane"};
  writer.add({"J", jacobian});
  const auto [u, v] = arguments(Space{Mesh{Cell::tetrahedron}, lagrange(4)});
  writer.add({"a", inner(grad(u), grad(v)) * dx + u * v * ds});

  const arrays::Array a = arrays::placeholder("a", {gem::size("n")});
  const arrays::Kernel kernel = arrays::compile({{"b", exp(a) * 0.25}}, {.threads = {3, 0}});
  std::string sources = op.source() + writer.source() + kernel.source();

  const int traps = fedisableexcept(FE_ALL_EXCEPT);  // A kernel's idle lanes may divide by zero.
  op.apply(x, y);
  kernel({{"a", x}, {"b", y}});
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(traps);
  return sources;
}

void fail_in_each_dependency() {
  CHECK_REFUSED(InputError, "Basix", Space(Mesh{Cell::interval}, nedelec(1)));
  CHECK_THROWS_AS(compile(1 * dx(Mesh{Cell::triangle})({.degree = 2, .scheme = Scheme::gll})),
                  Error);
  const gem::Expr n = gem::size("n");
  const gem::Index i{n};
  CHECK_THROWS_AS(backends::compile({{assign(gem::variable("y", {n})(i),
                                             gem::variable("x", {n})(gem::Expr{i} + 1))}}),
                  InputError);
  CHECK_REFUSED(EnvironmentError, "the C compiler failed", backends::build_library("no C"));
}

/// A locale that writes 1234.5 as 1.234,5. It is built here, since a system may have only C's.
std::filesystem::path folder_with_comma_locale() {
  const std::filesystem::path folder = empty_folder("locale");
  std::ofstream{folder / "map"} << "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n";
  std::ofstream{folder / "numbers"}
      << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
  backends::run_process(
      {"localedef", "-c", "-f", folder / "map", "-i", folder / "numbers", folder / "comma"});
  return folder;
}

// Libraries set themselves up once, so this is run in a process of its own, by the next.
TEST_CASE("In a new process with a decimal comma", "[.]") {
  std::locale::global(std::locale{std::locale::classic(), "comma", std::locale::numeric});
  REQUIRE(std::to_string(0.5) == "0,500000");
  // Toolkits trap these while they are debugged.
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  check_keeps_the_state([] {
    backends::append_to_file(backends::environment("GEMCUT_TEST_SOURCE"), use_the_host());
    fail_in_each_dependency();
    const ScopedVariable compiler{"CC", "cc -Ofast"};
    const backends::SharedLibrary fast{backends::build_library("int one = 1;\n")};
  });
  fedisableexcept(FE_ALL_EXCEPT);
#if GEMCUT_TEST_OPENCL
  // A driver does as it likes with the process, but its compiler must not be heard.
  const SampleCell cell{Cell::triangle, unmoved};
  CHECK(cell.tensor(2 * dx(cell.mesh), {}, {}, {.device = Device::opencl})[0] == Approx(1));
#endif
}

TEST_CASE("The libraries are silent, keep the process's state and ignore its locale",
          "[embedding]") {
  const std::string expected = use_the_host();
  const std::filesystem::path folder = folder_with_comma_locale();
  const ScopedCache cache{"silent"};
  const ScopedVariable devices_cache{"POCL_CACHE_DIR", folder / "pocl"};
  const ScopedVariable locales{"LOCPATH", folder};
  const ScopedVariable source{"GEMCUT_TEST_SOURCE", folder / "source"};
  const auto [succeeded, output] =
      backends::run_process({GEMCUT_TEST_FOLDER "/gemcut_tests", "--out", folder / "report",
                             "In a new process with a decimal comma"});
  INFO(backends::read_file(folder / "report") << output);
  REQUIRE(succeeded);
  CHECK(output == "");
  CHECK((backends::read_file(folder / "source") == expected));
}

}  // namespace
}  // namespace gemcut::test::embedding_process
