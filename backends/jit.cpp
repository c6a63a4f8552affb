// Builds C source into a shared library with the host's compiler, through a disk cache.
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/process.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

Command compiler() {
  const std::string text = environment("CC");
  if (std::error_code ignored; text.find('/') != std::string::npos && fs::exists(text, ignored)) {
    return {text};  // One path, whatever spaces it holds.
  }
  std::istringstream stream{text};
  const Command words{std::istream_iterator<std::string>{stream}, {}};
  return words.empty() ? Command{"cc"} : words;
}

std::string run_compiler(const Command& command) {
  try {
    auto [succeeded, output] = run_process(command);
    if (succeeded) return std::move(output);
    constexpr std::size_t longest_quoted = 4000;
    throw EnvironmentError(fmt::format("the C compiler failed: {}\n{}", fmt::join(command, " "),
                                       output.substr(0, longest_quoted)));
  } catch (const std::system_error& error) {
    throw EnvironmentError(
        fmt::format("cannot start the C compiler '{}': {}; install one, or name it in $CC",
                    command.front(), error.code().message()));
  }
}

std::string predefined_macros(const Command& command) {
  static std::mutex mutex;
  static std::map<Command, std::string> known;
  const std::lock_guard lock{mutex};
  if (const auto found = known.find(command); found != known.end()) return found->second;
  std::string macros = run_compiler(command + Command{"-dM", "-E", "-x", "c", "/dev/null"});
  return known[command] = std::move(macros);
}

fs::path default_cache() {
  if (const fs::path chosen = environment("GEMCUT_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path base = environment("XDG_CACHE_HOME"); !base.empty()) return base / "gemcut";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache" / "gemcut";
  throw EnvironmentError("there is no folder for the kernel cache; set $GEMCUT_CACHE_DIR");
}

/// A new folder, which is removed with all in it.
struct WorkFolder {
  explicit WorkFolder(const fs::path& parent) {
    std::string pattern = parent / "build-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    path = pattern;
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

}  // namespace

fs::path build_library(const std::string& source, const BuildOptions& options) {
  const Command compile = compiler() +
                          Command{"-std=gnu11",         "-O2",  "-march=native", "-fno-math-errno",
                                  "-ffp-contract=fast", "-fPIC"} +
                          options.flags;
  Command libraries{"-lm"};
  for (const std::string& name : options.libraries) libraries.push_back("-l" + name);
  const std::string key = digest(fmt::format("{}\n{}{}", fmt::join(compile + libraries, "\n"),
                                             predefined_macros(compile), source));
  const fs::path cache = fs::absolute(options.cache.empty() ? default_cache() : options.cache);
  fs::path library = cache / (key + ".so");
  try {
    if (fs::exists(library)) return library;
    if (fs::create_directories(cache)) fs::permissions(cache, fs::perms::owner_all);
    const WorkFolder work{cache};
    const fs::path text = work.path / "kernel.c";
    const fs::path object = work.path / "kernel.o";
    const fs::path built = work.path / "kernel.so";
    if (!(std::ofstream{text} << source << std::flush)) {
      throw std::system_error(errno, std::generic_category());
    }
    run_compiler(compile + Command{"-c", text, "-o", object});
    // Linked apart, because -ffast-math at link time would flush denormals in the whole process.
    Command link = compile + Command{"-shared", object, "-o", built} + libraries;
    std::erase_if(link, [](auto& flag) {
      return flag == "-Ofast" || flag == "-ffast-math" || flag == "-funsafe-math-optimizations";
    });
    run_compiler(link);
    fs::rename(built, library);
  } catch (const std::system_error& error) {
    throw EnvironmentError(
        fmt::format("cannot write to the kernel cache '{}': {}; set $GEMCUT_CACHE_DIR",
                    cache.string(), error.code().message()));
  }
  return library;
}

bool compiler_has(const std::string& flag) {
  try {
    build_library("#ifdef _OPENMP\n#include <omp.h>\n#endif\nint gemcut_probe;\n",
                  {.flags = {flag}});
    return true;
  } catch (const EnvironmentError&) {
    return false;
  }
}

SharedLibrary::SharedLibrary(const fs::path& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw EnvironmentError(
        fmt::format("cannot load a kernel, which may be deleted: {}", dlerror()));
  }
  handle_.reset(handle, dlclose);
  if (Dl_info runtime{}; dladdr(dlsym(handle, "omp_get_max_threads"), &runtime) != 0) {
    dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

void* SharedLibrary::symbol(const char* name) const {
  void* address = dlsym(handle_.get(), name);
  if (address == nullptr) {
    throw EnvironmentError(fmt::format("a kernel's library lacks '{}'", name));
  }
  return address;
}

std::string digest(const std::string& text) {
  std::string hex =
      to_string(boost::uuids::name_generator_sha1{boost::uuids::uuid{}}(text.data(), text.size()));
  std::erase(hex, '-');
  return hex;
}

}  // namespace gemcut::backends
