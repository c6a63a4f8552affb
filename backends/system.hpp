// The few things that gemcut asks of the operating system. Each failure is a std::system_error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gemcut::backends {

[[noreturn]] void throw_errno();

/// The value of an environment variable, or "".
std::string environment(const char* name);

std::string read_file(const std::filesystem::path& path);
void append_to_file(const std::filesystem::path& path, std::string_view bytes);

struct Finished {
  bool succeeded;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs another program, never through a shell. It throws only if that cannot be started.
Finished run_process(std::vector<std::string> arguments);

}  // namespace gemcut::backends
