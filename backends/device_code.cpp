// The source of a program for a device, with one work-item for each item of a batch.
#include <gemcut/backends/device_code.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/scalar.hpp>

namespace gemcut::backends {
namespace {

impero::Target target_for(const DeviceLimits& limits) {
  if (!limits.is_cpu) return {.registers = 32, .stack_bytes = 4 << 10, .is_full_c = false};
  return {.vector_bytes = limits.vector_bytes,
          .registers = limits.vector_bytes >= 64 ? 32 : 16,
          .stack_bytes = 64 << 10,
          .is_full_c = false};
}

}  // namespace

DeviceCode generate_for_device(const gem::Program& program,
                               const std::optional<impero::Batch>& batch,
                               const DeviceLimits& limits, const Options& options) {
  if (options.device != Device::opencl) throw UnsupportedError("only OpenCL C can be written");
  const impero::Target target = target_for(limits);
  impero::Kernel kernel = run_passes(program, target, options, batch);
  kernel.name = "gemcut_" + kernel.name;  // Clear of the hundreds of built-in functions.
  FileScope file{opencl_c(), target.vector_bytes};
  const coffee::FunctionBody function = lower(kernel, file);

  // A CPU keeps the private arrays of a whole group on one thread's stack.
  const int size = batch ? std::min(limits.group_size, limits.is_cpu ? 4 : 64) : 1;
  const gem::Expr groups = batch ? gem::floor_divide(batch->count + (size - 1), size) : 1;
  return {to_source(coffee::Module{{coffee::Module{file.definitions()}, coffee::Line{}, function}}),
          kernel.parameters,
          {{function.declaration.name, groups, {size, 1, 1}}}};
}

DeviceCode generate_for_device(const ItemLoop& /*loop*/, const DeviceLimits& /*limits*/,
                               const Options& /*options*/) {
  throw UnsupportedError("a loop over a mesh cannot be written for a device");
}

}  // namespace gemcut::backends
