// The source of a program for a device: a function for each sub-kernel.

#include <fmt/core.h>

#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/backends/system.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/impero/device/device_memory.hpp>
#include <gemcut/impero/device/listing.hpp>
#include <gemcut/impero/device/nest.hpp>
#include <gemcut/impero/device/pass_tables.hpp>
#include <gemcut/impero/ragged.hpp>

namespace gemcut::backends {
namespace {

using impero::Kernel;
using impero::Loop;

Options settled(Options options, const DeviceLimits& limits) {
  options.mapping = mapping_for(options, limits);
  return options;
}

/// A CPU is held to a GPU's limits, so that it can check the very code that one would run.
DeviceLimits for_groups(const DeviceLimits& limits) {
  if (!limits.is_cpu) return limits;
  const DeviceLimits gpu;
  return {.group_size = std::min(limits.group_size, gpu.group_size),
          .local_bytes = std::min(limits.local_bytes, gpu.local_bytes),
          .constant_bytes = std::min(limits.constant_bytes, gpu.constant_bytes)};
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

/// Gives the values of those that become parameters, where the language has no tables in global
/// memory. A CPU has no memory of its own for constants, whatever it says.
gem::Exprs place_tables(Kernel& kernel, const DeviceLimits& limits, FileScope& file) {
  if (limits.is_cpu) return {};
  const gem::ExprSet constant = impero::uniform_tables(kernel, limits.constant_bytes);
  if (file.dialect().groups->global_table_specifiers.empty()) {
    return impero::pass_tables(kernel, constant);
  }
  file.keep_in_constant_memory(constant);
  return {};
}

DeviceCode write(Kernel kernel, const DeviceLimits& limits, const Options& options) {
  FileScope file{options.device == Device::cuda ? cuda_c() : opencl_c(),
                 options.mapping == Mapping::cpu ? limits.vector_bytes : 0};
  DeviceCode code{.source = "", .parameters = kernel.parameters, .launches = {}};
  code.tables = place_tables(kernel, limits, file);
  kernel.name = "gemcut_" + kernel.name;  // Clear of the hundreds of built-in functions.
  Kernel frame = kernel;  // What each function has: the parameters, and the views of them.
  std::erase_if(frame.body, [](auto& s) { return !std::holds_alternative<impero::Allocate>(s); });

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

Mapping mapping_for(const Options& options, const DeviceLimits& limits) {
  if (!is_accelerator(options.device)) throw InputError("device code is OpenCL C or CUDA");
  if (options.device == Device::cuda) {
    if (options.mapping != Mapping::cpu) return Mapping::gpu;
    throw UnsupportedError("the mapping for CPUs needs the vectors of OpenCL C, which CUDA lacks");
  }
  if (options.mapping != Mapping::automatic) return options.mapping;
  const std::string wanted = environment("GEMCUT_MAPPING");
  if (wanted.empty()) return limits.is_cpu ? Mapping::cpu : Mapping::gpu;
  if (wanted == "cpu" || wanted == "gpu") return wanted == "cpu" ? Mapping::cpu : Mapping::gpu;
  throw EnvironmentError(fmt::format("$GEMCUT_MAPPING is '{}'; expected cpu or gpu", wanted));
}

std::string tables_for_the_host(const DeviceCode& code) {
  const FileScope file{cuda_c(), 0};  // Its types need no header.
  coffee::Statements definitions;
  for (const gem::Expr& table : code.tables) {
    coffee::Declarator array = file.array(table, fmt::format("tables{}", definitions.size()));
    array.specifiers = {"static", "const"};
    definitions.emplace_back(coffee::Initializer{array, file.entries(table)});
  }
  return to_source(coffee::Module{definitions});
}

DeviceCode generate_for_device(const gem::Program& program,
                               const std::optional<impero::Batch>& batch,
                               const DeviceLimits& limits, const Options& options) {
  const Options own = settled(options, limits);
  if (own.mapping == Mapping::cpu) {
    return write(run_passes(program, cpu_target(limits), own, batch), limits, own);
  }
  return write(run_gpu_passes(program, batch, for_groups(limits), own), for_groups(limits), own);
}

DeviceCode generate_for_device(const ItemLoop& loop, const DeviceLimits& limits,
                               const Options& options) {
  Options own = options;
  // Without colours, only the GPU mapping can add to what the items share.
  if (loop.batch.shares_outputs && loop.independent_run == 0) own.mapping = Mapping::gpu;
  own = settled(own, limits);
  if (own.mapping == Mapping::cpu) {
    return write(run_passes(loop, cpu_target(limits), own), limits, own);
  }
  return write(run_gpu_passes(loop, for_groups(limits), own), for_groups(limits), own);
}

DeviceCode generate_for_device(Kernel tagged, const DeviceLimits& limits, const Options& options) {
  Options own = options;
  own.mapping = Mapping::gpu;
  own = settled(own, limits);
  return write(run_gpu_passes(std::move(tagged), for_groups(limits), own), for_groups(limits), own);
}

}  // namespace gemcut::backends
