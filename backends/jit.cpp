// Builds C source into a shared library with the host's compiler, through a disk cache.
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include <gemcut/backends/compiler.hpp>
#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/system.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

namespace fs = std::filesystem;

Command operator+(Command command, const Command& more) {
  command.append_range(more);
  return command;
}

}  // namespace

fs::path build_library(const std::string& source, const BuildOptions& options) {
  const Command compile = compiler() +
                          Command{"-std=gnu11",         "-O2",  "-march=native", "-fno-math-errno",
                                  "-ffp-contract=fast", "-fPIC"} +
                          options.flags;
  Command libraries{"-lm"};
  for (const std::string& name : options.libraries) libraries.push_back("-l" + name);
  const Cache cache{options.cache};
  const std::string key =
      fmt::format("{}\n{}\n", identity_of(compile, cache), fmt::join(libraries, " ")) + source;
  const auto build = [&](const fs::path& library) {
    const fs::path text = library.parent_path() / "kernel.c";
    const fs::path object = library.parent_path() / "kernel.o";
    append_to_file(text, source);
    run_compiler(compile + Command{"-c", text, "-o", object});
    // Linked apart, because -ffast-math at link time would flush denormals in the whole process.
    Command link = compile + Command{"-shared", object, "-o", library} + libraries;
    std::erase_if(link, [](auto& flag) {
      return flag == "-Ofast" || flag == "-ffast-math" || flag == "-funsafe-math-optimizations";
    });
    run_compiler(link);
  };
  // The loader ignores the key and the checksum that follow the library in its entry.
  return cache.file("so", key, build);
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
