// What CUDA's compiler makes of a source, for an H100.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <gemcut/backends/system.hpp>

#include "coffee/compilers.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace gemcut::test {

/// The most that any function takes.
struct Resources {
  int registers = 0;
  int stack_bytes = 0;  ///< For spills, and for arrays that are not in registers.
  int local_bytes = 0;
};

/// Nothing where nvcc is not installed.
inline std::optional<Resources> compile_with_nvcc(const std::string& name,
                                                  const std::string& source) {
  if (!is_installed("nvcc")) return std::nullopt;
  const auto folder = empty_folder("nvcc-" + name);
  std::ofstream{folder / "kernel.cu"} << source;
  const auto [succeeded, output] =
      backends::run_process({"nvcc", "-arch=sm_90", "-cubin", "--resource-usage",
                             folder / "kernel.cu", "-o", folder / "kernel.cubin"});
  INFO(output);
  REQUIRE(succeeded);
  const auto most_before = [&report = output](const std::string& unit) {
    int most = 0;
    for (auto at = report.find(unit); at != std::string::npos; at = report.find(unit, at + 1)) {
      most = std::max(most, std::stoi(report.substr(report.rfind(' ', at - 1))));
    }
    return most;
  };
  const Resources found{most_before(" registers"), most_before(" bytes stack frame"),
                        most_before(" bytes smem")};
  REQUIRE(found.registers > 0);
  return found;
}

}  // namespace gemcut::test
