// The source of a program for a device: a function for each sub-kernel.
#include <fmt/core.h>

#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/impero/cost.hpp>
#include <gemcut/impero/device_memory.hpp>
#include <gemcut/impero/listing.hpp>
#include <gemcut/impero/nest.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::backends {
namespace {

using impero::Kernel;
using impero::Loop;

/// With a mapping other than the automatic one.
Options settled(Options options, const DeviceLimits& limits) {
  if (!is_accelerator(options.device)) throw InputError("device code is OpenCL C or CUDA");
  if (options.mapping == Mapping::automatic) {
    options.mapping = limits.is_cpu ? Mapping::cpu : Mapping::gpu;
  }
  if (options.mapping == Mapping::cpu && options.device == Device::cuda) {
    throw UnsupportedError("the mapping for CPUs needs the vectors of OpenCL C, which CUDA lacks");
  }
  return options;
}

/// Each group has one work-item, so that has a thread's stack to itself.
impero::Target cpu_target(const DeviceLimits& limits) {
  if (!limits.is_cpu) {
    return {.registers = 32, .stack_bytes = offload_target.stack_bytes, .is_full_c = false};
  }
  return {.vector_bytes = limits.vector_bytes,
          .registers = limits.vector_bytes >= 64 ? 32 : 16,
          .is_full_c = false};
}

void place_tables(const Kernel& kernel, const DeviceLimits& limits, FileScope& file) {
  if (!file.dialect().groups->global_table_specifiers.empty()) {
    return file.keep_in_constant_memory(impero::uniform_tables(kernel, limits.constant_bytes));
  }
  // A CPU has no memory of its own for them, whatever it says.
  const double bytes = impero::cost_of(kernel).table_bytes;
  if (!limits.is_cpu && bytes > double(limits.constant_bytes)) {
    throw UnsupportedError(
        fmt::format("the tables of '{}' take {:.0f} bytes, but OpenCL C keeps them in constant "
                    "memory, of which the "
                    "device has {}; use CUDA, or pass them as arguments",
                    kernel.name, bytes, limits.constant_bytes));
  }
}

DeviceCode write(Kernel kernel, const DeviceLimits& limits, const Options& options) {
  FileScope file{options.device == Device::cuda ? cuda_c() : opencl_c(),
                 options.mapping == Mapping::cpu ? limits.vector_bytes : 0};
  place_tables(kernel, limits, file);
  kernel.name = "gemcut_" + kernel.name;  // Clear of the hundreds of built-in functions.
  Kernel frame = kernel;  // What each function has: the parameters, and the views of them.
  std::erase_if(frame.body, [](auto& s) { return !std::holds_alternative<impero::Allocate>(s); });

  DeviceCode code{.source = "", .parameters = kernel.parameters, .launches = {}};
  const impero::Listing listing{std::move(kernel)};
  if (options.observer) options.observer("listing", to_string(listing));
  coffee::Statements functions;
  for (const std::size_t call : listing.sub_kernels()) {
    const Loop& loop = *listing.concurrent_loops(call).front();
    const gem::Expr volume = impero::volume_of(indices_of(loop));
    if (volume.is_zero()) continue;
    Kernel part = frame;
    part.name = listing.name_of(loop);
    part.body.emplace_back(loop);
    const coffee::FunctionBody function = lower(part, file);
    functions.insert(functions.end(), {coffee::Line{}, function});
    code.launches.push_back(
        {function.declaration.name,
         loop.role == Loop::Role::group ? volume : impero::tile_count(volume, loop.group_size),
         {loop.group_size, 1, 1}});
  }
  code.source =
      to_source(coffee::Module{{coffee::Module{file.definitions()}, coffee::Module{functions}}});
  return code;
}

}  // namespace

DeviceCode generate_for_device(const gem::Program& program,
                               const std::optional<impero::Batch>& batch,
                               const DeviceLimits& limits, const Options& options) {
  const Options own = settled(options, limits);
  return write(own.mapping == Mapping::gpu ? run_gpu_passes(program, batch, limits, own)
                                           : run_passes(program, cpu_target(limits), own, batch),
               limits, own);
}

DeviceCode generate_for_device(const ItemLoop& loop, const DeviceLimits& limits,
                               const Options& options) {
  Options own = options;
  // Without colours, only the GPU mapping can add to what the items share.
  if (loop.batch.shares_outputs && loop.independent_run == 0) own.mapping = Mapping::gpu;
  own = settled(own, limits);
  return write(own.mapping == Mapping::gpu ? run_gpu_passes(loop, limits, own)
                                           : run_passes(loop, cpu_target(limits), own),
               limits, own);
}

DeviceCode generate_for_device(Kernel tagged, const DeviceLimits& limits, const Options& options) {
  Options own = options;
  own.mapping = Mapping::gpu;
  return write(run_gpu_passes(std::move(tagged), limits, settled(own, limits)), limits, own);
}

}  // namespace gemcut::backends
