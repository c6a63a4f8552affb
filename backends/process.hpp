// Runs another program, from an argument vector and never through a shell.
#pragma once

#include <string>
#include <vector>

namespace gemcut::backends {

struct Finished {
  bool succeeded;
  std::string output;  ///< Standard output and standard error together.
};

/// Throws std::system_error if the program cannot be started.
Finished run_process(std::vector<std::string> arguments);

}  // namespace gemcut::backends
