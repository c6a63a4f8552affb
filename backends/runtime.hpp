// Builds a program for one kind of device, and launches it on arrays that have been checked.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include <gemcut/backends/buffer.hpp>
#include <gemcut/backends/item_loop.hpp>
#include <gemcut/backends/options.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/program.hpp>
#include <gemcut/impero/loops/batch.hpp>

namespace gemcut::backends {

/// The value of one parameter: a dense array, or a pointer to an int64 size, with no bytes. For
/// scratch it is the caller's workspace, or null for the runtime to provide one.
using RawArgument = Bytes;

class DeviceArray;

class Runtime {
 public:
  virtual ~Runtime() = default;

  /// There is one argument for each of `parameters`. `items` is the batch's count, or 1. Any
  /// number of threads may launch at once. It throws std::bad_alloc, before anything is written,
  /// if memory for the temporaries cannot be had.
  virtual void launch(std::span<RawArgument> arguments, std::int64_t items) const = 0;

  /// The same, but where an entry of `resident` is not null, it stands for the argument's data.
  /// Only an accelerator's runtime takes such arrays.
  virtual void launch_resident(std::span<RawArgument> /*arguments*/,
                               std::span<const DeviceArray* const> /*resident*/,
                               std::int64_t /*items*/) const {
    throw InputError("an array is on a device, but the kernel runs on the host");
  }

  std::vector<impero::Parameter> parameters;
  std::string source;
};

/// False in a child of `fork`. That inherits libgomp's record of threads that it does not have, and
/// would wait for them for ever.
bool may_start_threads();

/// Also for OpenMP target and OpenACC, whose kernels are functions of the host.
std::unique_ptr<Runtime> build_for_host(const gem::Program& program, const Options& options,
                                        const std::optional<impero::Batch>& batch);

std::unique_ptr<Runtime> build_for_host(const ItemLoop& loop, const Options& options);

/// The one that the options name, or else the usual one of their kind.
Accelerator accelerator_for(const Options& options);

/// For OpenCL and CUDA.
std::unique_ptr<Runtime> build_for_device(const gem::Program& program, const Options& options,
                                          const std::optional<impero::Batch>& batch);
std::unique_ptr<Runtime> build_for_device(const ItemLoop& loop, const Options& options);

}  // namespace gemcut::backends
