// The JIT's cache, and what happens when a compiler or a device is missing.
#include <fstream>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/system.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gemcut::test::backends_jit {
namespace {

namespace fs = std::filesystem;
using backends::build_library;

const std::string source = "int answer(void) { return 42; }\n";

int answer_of(const fs::path& path) {
  const backends::SharedLibrary library{path};
  return reinterpret_cast<int (*)()>(library.symbol("answer"))();
}

TEST_CASE("The cache spares the compiler until it, the source or the flags change", "[backends]") {
  const fs::path folder = empty_folder("counting compiler");
  std::ofstream{folder / "cc"} << "#!/bin/sh\necho >> \"$0.calls\"\nexec cc \"$@\"\n";
  permissions(folder / "cc", fs::perms::owner_all);
  const ScopedVariable compiler{"CC", folder / "cc"};
  const ScopedCache cache{"counted"};

  const fs::path first = build_library(source);
  const auto calls = file_size(folder / "cc.calls");
  CHECK(build_library(source) == first);
  CHECK(file_size(folder / "cc.calls") == calls);
  CHECK(build_library(source + "\n") != first);
  CHECK(build_library(source, {.flags = {"-O0"}}) != first);
  CHECK(cache.entries().size() == 3);

  remove_all(first.parent_path());
  CHECK(answer_of(build_library(source)) == 42);

  std::ofstream{folder / "cc"} << "#!/bin/sh\nexec cc -O1 \"$@\"\n";
  CHECK(build_library(source) != first);
}

TEST_CASE("The cache's path may hold spaces and quotes", "[backends]") {
  const fs::path cache = empty_folder("odd path") / "it's a $folder; \"really\"";
  const ScopedVariable variable{"GEMCUT_CACHE_DIR", cache};
  const fs::path library = build_library(source);
  CHECK(library.parent_path().parent_path() == cache);
  CHECK(answer_of(library) == 42);
}

TEST_CASE("The compiler's variable may hold flags", "[backends]") {
  const ScopedVariable compiler{"CC", "cc -DANSWER=7"};
  CHECK(answer_of(build_library("int answer(void) { return ANSWER; }\n")) == 7);
}

TEST_CASE("A build that fails says why and leaves no file", "[backends]") {
  const ScopedCache scope{"failures"};
  const fs::path cache = backends::environment("GEMCUT_CACHE_DIR");
  CHECK_REFUSED(EnvironmentError, "out of luck",
                build_library("#error out of luck\n", {.cache = cache}));
  {
    const ScopedVariable compiler{"CC", "no-such-compiler"};
    CHECK_REFUSED(EnvironmentError, "cannot start the C compiler 'no-such-compiler'",
                  build_library(source, {.cache = cache}));
  }
  CHECK(scope.entries().empty());
  std::ofstream{cache / "file"} << "not a folder";
  CHECK_REFUSED(EnvironmentError, "cannot write to the kernel cache",
                build_library(source, {.cache = cache / "file" / "cache"}));
  CHECK_REFUSED(EnvironmentError, "cannot load a kernel", backends::SharedLibrary{cache / "file"});
}

// The OpenCL loader looks for drivers once, so this is run in a process of its own, by the next.
TEST_CASE("In a process without drivers", "[.]") {
  const gem::Program program{{assign(gem::variable("y"), 1.0)}};
  CHECK_REFUSED(EnvironmentError, "OpenCL",
                backends::compile(program, {.device = backends::Device::opencl}));
  CHECK_REFUSED(EnvironmentError, GEMCUT_TEST_OPENCL ? "there is no OpenCL device" : "OpenCL",
                backends::Accelerator::usual(backends::Device::opencl));
}

TEST_CASE("A missing OpenCL device is reported", "[backends]") {
  const ScopedVariable vendors{"OCL_ICD_VENDORS", empty_folder("no drivers")};
  const ScopedVariable files{"OCL_ICD_FILENAMES", ""};
  const auto [succeeded, output] =
      backends::run_process({GEMCUT_TEST_FOLDER "/gemcut_tests", "In a process without drivers"});
  CHECK(succeeded);
  CHECK_THAT(output, has("2 assertions in 1 test case"));
}

}  // namespace
}  // namespace gemcut::test::backends_jit
