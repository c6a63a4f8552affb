// The environment variables and the folders in which the tests run.
#include "support/environment.hpp"

#include <cstdlib>
#include <numeric>

#include <sys/stat.h>

#include <gemcut/backends/cache.hpp>

namespace gemcut::test {
namespace {

[[maybe_unused]] const bool caches_are_set =
    setenv("GEMCUT_CACHE_DIR", GEMCUT_TEST_FOLDER "/cache", 0) == 0 &&
    setenv("POCL_CACHE_DIR", GEMCUT_TEST_FOLDER "/cache/pocl", 0) == 0;

/// A preloaded sanitizer is for this process, and not for the compilers and linkers that it starts.
[[maybe_unused]] const bool preload_is_dropped = unsetenv("LD_PRELOAD") == 0;

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

std::vector<std::uint64_t> seeds(int usual) {
  std::vector<std::uint64_t> all(usual * setting("GEMCUT_TEST_ROUNDS", 1));
  std::ranges::iota(all, setting("GEMCUT_TEST_FIRST_SEED", 0));
  return all;
}

std::filesystem::path empty_folder(const std::string& name) {
  std::filesystem::path folder = std::filesystem::path{GEMCUT_TEST_FOLDER} / "scratch" / name;
  remove_all(folder);
  create_directories(folder);
  return folder;
}

ScopedVariable::ScopedVariable(std::string name, const std::string& value)
    : name_(std::move(name)) {
  if (const char* old = std::getenv(name_.c_str())) old_ = old;
  setenv(name_.c_str(), value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (old_) {
    setenv(name_.c_str(), old_->c_str(), 1);
  } else {
    unsetenv(name_.c_str());
  }
}

ScopedCache::ScopedCache(const std::string& name)
    : root_(empty_folder(name)), variable_("GEMCUT_CACHE_DIR", root_) {}

std::map<std::filesystem::path, std::uint64_t> ScopedCache::entries() const {
  std::map<std::filesystem::path, std::uint64_t> found;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator{backends::Cache{root_}.folder(), absent}) {
    const std::filesystem::path& path = entry.path();
    if (path.filename() == "added" || path.extension() == ".macros") continue;
    struct stat status{};
    stat(path.c_str(), &status);
    found[path] = status.st_ino;
  }
  return found;
}

}  // namespace gemcut::test

/// For LeakSanitizer: PoCL never frees its compiler, LLVM's OpenMP leaks when a team grows, and
/// glibc's `newlocale` leaks its copy of $LOCPATH.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:libomp.so\nleak:argz_add_sep\n";
}

/// One test requires that a new process prints nothing.
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }

/// The sanitizers guess the bounds of a loaded library's thread-local storage, and a wrong guess
/// crashes the search for leaks.
extern "C" const char* __asan_default_options() { return "intercept_tls_get_addr=0"; }
