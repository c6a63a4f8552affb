// The driver for OpenCL 1.2.
#include <algorithm>
#include <map>
#include <mutex>

#include <CL/opencl.hpp>
#include <fmt/core.h>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {
namespace {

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

DeviceInfo info_of(const cl::Device& device) {
  const bool is_cpu = (device.getInfo<CL_DEVICE_TYPE>() &
                       ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) == CL_DEVICE_TYPE_CPU;
  const auto floats = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>());
  return {Device::opencl,
          device.getInfo<CL_DEVICE_NAME>(),
          device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
          {is_cpu, is_cpu ? std::min(4 * floats, 64) : 0,
           static_cast<int>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
           static_cast<std::int64_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
           static_cast<std::int64_t>(device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>())}};
}

cl::Buffer buffer_of(void* memory) { return cl::Buffer{static_cast<cl_mem>(memory), true}; }

Driver::Memory owning(const cl::Buffer& buffer) {
  return {std::make_shared<cl::Buffer>(buffer), buffer()};
}

class OpenCLDriver final : public Driver {
 public:
  explicit OpenCLDriver(cl::Device device, cl::CommandQueue queue = {})
      : device_(std::move(device)), queue_(std::move(queue)) {
    info = info_of(device_);
  }

  Memory allocate(std::size_t bytes) const override {
    return translating_errors([&] {
      if (const auto most = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(); bytes > most) {
        throw EnvironmentError(fmt::format("an array has {} bytes, but the device '{}' allows {}",
                                           bytes, info.name, most));
      }
      return owning({context(), CL_MEM_READ_WRITE, bytes});
    });
  }

  Memory adopt(void* memory, std::size_t bytes) const override {
    return translating_errors([&] {
      const cl::Buffer buffer = buffer_of(memory);
      if (buffer.getInfo<CL_MEM_CONTEXT>()() != context()()) {
        throw InputError("a cl_mem is of another context than the queue's");
      }
      if (const std::size_t size = buffer.getInfo<CL_MEM_SIZE>(); size < bytes) {
        throw InputError(fmt::format("a cl_mem has {} bytes, but needs {}", size, bytes));
      }
      return owning(buffer);
    });
  }

  /// A sub-buffer lies in a buffer, and never in another sub-buffer.
  MemoryPlace locate(void* memory) const override {
    return translating_errors([&] {
      const cl::Buffer buffer = buffer_of(memory);
      const cl::Memory whole = buffer.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
      return MemoryPlace{whole() != nullptr ? whole() : memory, buffer.getInfo<CL_MEM_OFFSET>()};
    });
  }

  void zero(void* memory, std::size_t bytes) const override {
    translating_errors([&] {
      // Some drivers copy the pattern over and over, so it is as long as may be.
      bytes % sizeof(cl_ulong) == 0
          ? queue().enqueueFillBuffer(buffer_of(memory), cl_ulong{}, 0, bytes)
          : queue().enqueueFillBuffer(buffer_of(memory), cl_uchar{}, 0, bytes);
    });
  }

  void write(void* memory, const void* from, std::size_t bytes) const override {
    translating_errors(
        [&] { queue().enqueueWriteBuffer(buffer_of(memory), CL_TRUE, 0, bytes, from); });
  }

  void read(void* memory, void* to, std::size_t bytes) const override {
    translating_errors(
        [&] { queue().enqueueReadBuffer(buffer_of(memory), CL_TRUE, 0, bytes, to); });
  }

  Module load(const std::string& source) const override {
    return translating_errors([&] {
      const auto built = [&](const cl::Program& program) {
        program.build({device_}, "-w");
        return std::make_shared<cl::Program>(program);
      };
      // PoCL compiles each kernel once more to give a binary, and has a cache of its own.
      if (info.limits.is_cpu) return built({context(), source});
      const std::string key =
          fmt::format("{}\n{}\n{}\n{}", info.name, device_.getInfo<CL_DEVICE_VERSION>(),
                      device_.getInfo<CL_DRIVER_VERSION>(), source);
      const std::string binary = remembered("clbin", key, [&] {
        const auto bytes = built({context(), source})->getInfo<CL_PROGRAM_BINARIES>();
        const auto own = std::ranges::max_element(bytes, {}, [](auto& b) { return b.size(); });
        return std::string{own->begin(), own->end()};
      });
      return built({context(), {device_}, {{binary.begin(), binary.end()}}});
    });
  }

  void launch(void* module, const std::string& function, std::span<Operand> operands,
              std::int64_t groups, std::array<int, 3> shape) const override {
    translating_errors([&] {
      // Of its own, since arguments are its state.
      cl::Kernel kernel{*static_cast<cl::Program*>(module), function.c_str()};
      for (cl_uint i = 0; i < operands.size(); ++i) {
        const auto& [memory, size] = operands[i];
        memory != nullptr ? kernel.setArg(i, buffer_of(memory)) : kernel.setArg(i, cl_long{size});
      }
      const cl::NDRange local(shape[0], shape[1], shape[2]);
      queue().enqueueNDRangeKernel(kernel, cl::NullRange, {groups * local[0], local[1], local[2]},
                                   local);
    });
  }

  void finish() const override {
    translating_errors([&] { queue().finish(); });
  }

 private:
  /// A context takes memory on its device, so one that is only listed gets none.
  const cl::CommandQueue& queue() const {
    std::call_once(has_queue_, [&] {
      if (queue_() == nullptr) queue_ = cl::CommandQueue{cl::Context{device_}, device_};
    });
    return queue_;
  }

  cl::Context context() const { return queue().getInfo<CL_QUEUE_CONTEXT>(); }

  cl::Device device_;
  mutable std::once_flag has_queue_;
  mutable cl::CommandQueue queue_;
};

}  // namespace

std::vector<Accelerator> find_opencl_devices() {
  return translating_errors([] {
    // An installation without drivers, and a platform without devices, both answer with an error.
    cl_uint platform_count = 0;
    clGetPlatformIDs(0, nullptr, &platform_count);
    std::vector<cl::Platform> platforms;
    if (platform_count > 0) cl::Platform::get(&platforms);
    std::vector<Accelerator> found;
    for (const cl::Platform& platform : platforms) {
      cl_uint device_count = 0;
      clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &device_count);
      std::vector<cl::Device> devices;
      if (device_count > 0) platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        found.emplace_back(std::make_shared<OpenCLDriver>(device));
      }
    }
    return found;
  });
}

Accelerator Accelerator::of_queue(_cl_command_queue* queue) {
  if (queue == nullptr) throw InputError("an OpenCL queue is null");
  // A driver retains its queue, so no other can have that address while it lives.
  static std::map<_cl_command_queue*, std::weak_ptr<const Driver>> known;
  static std::mutex mutex;
  const std::lock_guard lock{mutex};
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  if (auto driver = known[queue].lock()) return Accelerator{std::move(driver)};
  return translating_errors([&] {
    const cl::CommandQueue own{queue, true};
    if ((own.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      throw UnsupportedError("an OpenCL queue must run its work in order");
    }
    const auto driver = std::make_shared<OpenCLDriver>(own.getInfo<CL_QUEUE_DEVICE>(), own);
    known[queue] = driver;
    return Accelerator{driver};
  });
}

}  // namespace gemcut::backends
