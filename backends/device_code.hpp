// The source of a program for an OpenCL or a CUDA device, and how to launch it.
#pragma once

#include <array>

#include <gemcut/backends/item_loop.hpp>
#include <gemcut/backends/options.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::backends {

/// One call of a function of the source. It takes all of the code's parameters and tables.
struct Launch {
  std::string function;
  gem::Expr groups;  ///< Along the first dimension, as a formula in the sizes.
  std::array<int, 3> group_shape;
};

struct DeviceCode {
  std::string source;
  /// The program's, then the batch's count if there is one, then any scratch arrays.
  std::vector<impero::Parameter> parameters;
  std::vector<Launch> launches;  ///< They run in turn.
  /// Literals with one axis. The functions take them after the parameters, as read-only arrays.
  gem::Exprs tables{};
};

/// The options' own, unless that is the automatic one. Then it is the one that $GEMCUT_MAPPING
/// names for OpenCL, or else the one that suits the device.
Mapping mapping_for(const Options& options, const DeviceLimits& limits);

/// C that defines the code's tables for the host to upload, as `tables0` and so on.
std::string tables_for_the_host(const DeviceCode& code);

/// `options.device` picks the language.
DeviceCode generate_for_device(const gem::Program& program,
                               const std::optional<impero::Batch>& batch,
                               const DeviceLimits& limits, const Options& options);
DeviceCode generate_for_device(const ItemLoop& loop, const DeviceLimits& limits,
                               const Options& options);

/// For a scalar loop tree in which the caller has tagged the loops of groups and of work-items, and
/// set their group sizes. It places the arrays and the barriers, and throws InputError on a race.
DeviceCode generate_for_device(impero::Kernel tagged, const DeviceLimits& limits,
                               const Options& options);

}  // namespace gemcut::backends
