// The passes from a program to a loop tree that is ready to be written as C.
#pragma once

#include <optional>

#include <gemcut/backends/item_loop.hpp>
#include <gemcut/backends/options.hpp>
#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/program.hpp>
#include <gemcut/impero/loops/batch.hpp>

namespace gemcut::backends {

/// The kernel's parameters are those of `gem::parameters_of`, then the batch's count if there is
/// one, then any scratch arrays, then the number of threads if it has a loop for them.
impero::Kernel run_passes(gem::Program program, const impero::Target& target,
                          const Options& options = {},
                          const std::optional<impero::Batch>& batch = std::nullopt);

/// The kernel's parameters are the loop's, then the batch's count, then any scratch arrays.
impero::Kernel run_passes(const ItemLoop& loop, const impero::Target& target,
                          const Options& options = {});

// For a GPU, which `options` must ask for. The two above serve a device that is a CPU.
impero::Kernel run_gpu_passes(gem::Program program, const std::optional<impero::Batch>& batch,
                              const DeviceLimits& limits, const Options& options);
impero::Kernel run_gpu_passes(const ItemLoop& loop, const DeviceLimits& limits,
                              const Options& options);
/// Only those that follow the choice of groups and work-items.
impero::Kernel run_gpu_passes(impero::Kernel tagged, const DeviceLimits& limits,
                              const Options& options);

/// Only the passes that choose what arithmetic is done, for a stage of a loop with this many lanes.
gem::Program optimise(gem::Program program, const impero::Target& target, int lanes);

gem::CostModel cost_model_for(const impero::Target& target, int lanes = 1);

}  // namespace gemcut::backends
