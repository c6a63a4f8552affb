// The host's C compiler: which it is, and how it is run.
#include <fstream>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include <gemcut/backends/compiler.hpp>
#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/system.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

namespace fs = std::filesystem;

/// The file that starting `name` would run, or an empty path.
fs::path file_of(const std::string& name) {
  std::error_code ignored;
  if (name.contains('/')) return fs::canonical(name, ignored);
  std::istringstream folders{environment("PATH")};
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path file = fs::path{folder} / name;
    if (access(file.c_str(), X_OK) == 0) return fs::canonical(file, ignored);
  }
  return {};
}

/// Behind a wrapper, such as mpicc or ccache, the compiler may change while the file does not.
bool is_the_compiler_itself(const fs::path& file) {
  const std::string name = file.filename();
  return (name.contains("gcc") || name.contains("clang")) &&
         std::ifstream{file}.get() == 0x7f;  // ELF, and no script.
}

/// What the kernel says of the first processor, without its clock. Empty if it says nothing.
std::string processor() {
  std::ifstream stream{"/proc/cpuinfo"};
  std::string text;
  for (std::string line; std::getline(stream, line) && !line.empty();) {
    for (const char* field : {"vendor_id", "cpu family", "model", "flags", "Features", "CPU "}) {
      if (line.starts_with(field)) text += line + '\n';
    }
  }
  return text;
}

/// Asking takes ten milliseconds, so the answer is kept on disk wherever it cannot go stale.
std::string digest_of_macros(Command command, const fs::path& file, const std::string& setting,
                             const Cache& cache) {
  command.insert(command.end(), {"-dM", "-E", "-x", "c", "/dev/null"});
  const auto ask = [&] { return digest(run_compiler(command)); };
  const std::string machine = processor();
  if (machine.empty() || !is_the_compiler_itself(file)) return ask();
  return remembered("macros", setting + machine, ask, cache.folder().parent_path());
}

}  // namespace

Command compiler() {
  const std::string text = environment("CC");
  if (std::error_code ignored; text.contains('/') && fs::exists(text, ignored)) {
    return {text};  // One path, whatever spaces it holds.
  }
  std::istringstream stream{text};
  Command words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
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

std::string identity_of(const Command& command, const Cache& cache) {
  std::error_code ignored;
  const fs::path file = file_of(command.front());
  std::string setting = fmt::format("{} {} {}\n", file.string(), fs::file_size(file, ignored),
                                    fs::last_write_time(file, ignored).time_since_epoch().count());
  for (const std::string& word : command) setting += word + '\0';
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
                           "GCC_EXEC_PREFIX", "CCC_OVERRIDE_OPTIONS"}) {
    setting += environment(name) + '\0';
  }
  static std::mutex mutex;
  static std::map<std::string, std::string> known;
  const std::lock_guard lock{mutex};
  std::string& macros = known[setting];
  if (macros.empty()) macros = digest_of_macros(command, file, setting, cache);
  return setting + macros;
}

}  // namespace gemcut::backends
