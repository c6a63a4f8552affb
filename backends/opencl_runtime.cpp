// Runs kernels on an OpenCL device, one work-item for each item of a batch.
#include <algorithm>

#include <CL/opencl.hpp>
#include <fmt/core.h>

#include <gemcut/backends/code.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/backends/runtime.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

using Intent = impero::Parameter::Intent;

bool is_cpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

cl::Device choose_device() {
  std::vector<cl::Device> devices;
  // An installation without drivers, and a platform without devices, both answer with an error.
  cl_uint platform_count = 0;
  clGetPlatformIDs(0, nullptr, &platform_count);
  std::vector<cl::Platform> platforms;
  if (platform_count > 0) cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    cl_uint device_count = 0;
    clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &device_count);
    std::vector<cl::Device> more;
    if (device_count > 0) platform.getDevices(CL_DEVICE_TYPE_ALL, &more);
    devices.insert(devices.end(), more.begin(), more.end());
  }
  if (devices.empty()) {
    throw EnvironmentError(
        "there is no OpenCL device; install a driver, such as PoCL (pocl-opencl-icd)");
  }
  return *std::ranges::min_element(devices, {}, [](const cl::Device& device) {
    return std::pair{device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0, is_cpu(device)};
  });
}

impero::Target target_for(const cl::Device& device) {
  if (!is_cpu(device)) return {.registers = 32, .stack_bytes = 4 << 10, .is_full_c = false};
  const int bytes = 4 * static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>());
  return {.vector_bytes = std::min(bytes, 64),
          .registers = bytes >= 64 ? 32 : 16,
          .stack_bytes = 64 << 10,
          .is_full_c = false};
}

/// Runs `action`, and rethrows OpenCL's exceptions as ours.
template <class Action>
auto translating_errors(Action action) {
  try {
    return action();
  } catch (const cl::BuildError& error) {
    const auto logs = error.getBuildLog();
    throw EnvironmentError("the OpenCL compiler failed:\n" +
                           (logs.empty() ? "" : logs.front().second));
  } catch (const cl::Error& error) {
    throw EnvironmentError(
        fmt::format("OpenCL's {} failed with code {}", error.what(), error.err()));
  }
}

Code write(impero::Kernel kernel, const impero::Target& target) {
  kernel.name = "gemcut_" + kernel.name;  // Clear of the hundreds of built-in functions.
  FileScope file{opencl_c(), target.vector_bytes};
  const coffee::FunctionBody function = lower(kernel, file);
  return {
      kernel.parameters,
      to_source(coffee::Module{{coffee::Module{file.definitions()}, coffee::Line{}, function}})};
}

class OpenCLRuntime final : public Runtime {
 public:
  OpenCLRuntime(const gem::Program& program, const Options& options,
                const std::optional<impero::Batch>& batch)
      : device_(choose_device()), context_(device_), queue_(context_, device_) {
    const impero::Target target = target_for(device_);
    Code code = cached_code(key_for(program, batch), target, options, [&] {
      return write(run_passes(program, target, options, batch), target);
    });
    parameters = std::move(code.parameters);
    source = std::move(code.source);
    program_ = cl::Program{context_, source};
    program_.build({device_}, "-w");
    name_ = program_.getInfo<CL_PROGRAM_KERNEL_NAMES>();
    // A CPU keeps the private arrays of a whole group on one thread's stack.
    const std::size_t most =
        cl::Kernel{program_, name_.c_str()}.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
    group_size_ = batch ? std::min<std::size_t>(most, is_cpu(device_) ? 4 : 64) : 1;
  }

  void launch(std::span<RawArgument> arguments, std::int64_t items) const override {
    if (items > 0) translating_errors([&] { run(arguments, static_cast<std::size_t>(items)); });
  }

 private:
  cl::Buffer buffer_for(const RawArgument& argument, Intent intent) const {
    const auto& [data, bytes] = argument;
    if (bytes == 0 || intent == Intent::scratch) {
      return {context_, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1)};
    }
    // Inputs are copied, because they may overlap each other and buffers on host memory may not.
    if (intent == Intent::in) {
      return {context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, data};
    }
    return {context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, data};
  }

  void run(std::span<const RawArgument> arguments, std::size_t items) const {
    cl::Kernel kernel{program_, name_.c_str()};  // Of its own, since arguments are its state.
    std::vector<cl::Buffer> buffers(arguments.size());
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      if (parameters[i].intent == Intent::size) {
        kernel.setArg(i, sizeof(cl_long), arguments[i].data);
      } else {
        kernel.setArg(i, buffers[i] = buffer_for(arguments[i], parameters[i].intent));
      }
    }
    const std::size_t groups = (items + group_size_ - 1) / group_size_;
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {groups * group_size_}, {group_size_});
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Intent intent = parameters[i].intent;
      if ((intent != Intent::out && intent != Intent::in_out) || arguments[i].bytes == 0) continue;
      // Mapping brings the results into the caller's array.
      void* mapped =
          queue_.enqueueMapBuffer(buffers[i], CL_TRUE, CL_MAP_READ, 0, arguments[i].bytes);
      queue_.enqueueUnmapMemObject(buffers[i], mapped);
    }
    queue_.finish();
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  std::string name_;
  std::size_t group_size_ = 1;
};

}  // namespace

std::unique_ptr<Runtime> build_for_opencl(const gem::Program& program, const Options& options,
                                          const std::optional<impero::Batch>& batch) {
  return translating_errors(
      [&] { return std::make_unique<OpenCLRuntime>(program, options, batch); });
}

std::string opencl_device_name() {
  return translating_errors([] { return choose_device().getInfo<CL_DEVICE_NAME>(); });
}

}  // namespace gemcut::backends
