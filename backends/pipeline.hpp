// The passes from a program to a loop tree that is ready to be written as C.
#pragma once

#include <optional>

#include <gemcut/backends/options.hpp>
#include <gemcut/gem/program.hpp>
#include <gemcut/impero/batch.hpp>

namespace gemcut::backends {

/// The kernel's parameters are those of `gem::parameters_of`, then the batch's count if there is
/// one, then any scratch arrays.
impero::Kernel run_passes(gem::Program program, const impero::Target& target,
                          const Options& options = {},
                          const std::optional<impero::Batch>& batch = std::nullopt);

}  // namespace gemcut::backends
