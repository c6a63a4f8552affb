// The one lowering, from a loop tree to a C function in any dialect.
#pragma once

#include <gemcut/backends/file_scope.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::backends {

/// `kernel` must have been through `run_passes`. The function takes its parameters in order, arrays
/// as restrict pointers and sizes by value. What else it needs is added to `file`.
///
/// For a device it must have just one sub-kernel.
///
/// If the kernel allocates, the function returns an int: 0, or 1 if it could not get its memory and
/// so did nothing.
coffee::FunctionBody lower(const impero::Kernel& kernel, FileScope& file);

/// Whether that function returns a status.
bool may_fail(const impero::Kernel& kernel);

}  // namespace gemcut::backends
