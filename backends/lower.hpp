// The one lowering, from a loop tree to a C function in any dialect.
#pragma once

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::backends {

/// `kernel` must have been through `run_passes`. The function takes its parameters in order, arrays
/// as restrict pointers and sizes by value. What else it needs is added to `file`.
coffee::FunctionBody lower(const impero::Kernel& kernel, FileScope& file);

}  // namespace gemcut::backends
