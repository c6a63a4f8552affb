// Real compilers, as the judges of what coffee prints. Warnings are errors.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gemcut::test {

enum class Language : std::uint8_t { c, cpp };

/// By name. Those that end in `.h` are only there to be included.
using Files = std::map<std::string, std::string>;

/// Whether a program is on the path. A test is told if it is not.
bool is_installed(const std::string& program);

/// Checks that a command succeeds when given the files.
void check_accepts(std::vector<std::string> command, const Files& files);

/// Checks that GCC and Clang accept a source, with `flags` in place of the usual warnings.
void check_compiles(Language language, const std::string& source,
                    const std::vector<std::string>& flags = {});

/// Checks that both build a program, and that it prints `expected`.
void check_prints(Language language, const Files& files, const std::string& expected,
                  const std::vector<std::string>& flags = {});

/// Checks that the first OpenCL device builds a source.
void check_opencl_builds(const std::string& source);

}  // namespace gemcut::test
