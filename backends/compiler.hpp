// The host's C compiler: which it is, and how it is run.
#pragma once

#include <string>
#include <vector>

#include <gemcut/backends/cache.hpp>

namespace gemcut::backends {

using Command = std::vector<std::string>;

/// `$CC`, which may hold flags, or `cc`.
Command compiler();

/// What the command prints. Throws an EnvironmentError if it fails.
std::string run_compiler(const Command& command);

/// All beside the source that shapes what `command` builds: its words, the compiler's file, the
/// environment variables that compilers read, and the macros that it predefines, which name its
/// version and the processor's features.
std::string identity_of(const Command& command, const Cache& cache);

}  // namespace gemcut::backends
