// The little that gemcut asks of OpenCL and of CUDA.
#pragma once

#include <array>
#include <span>

#include <gemcut/backends/accelerator.hpp>

namespace gemcut::backends {

/// Work runs in the order in which it is queued. Failures are thrown as EnvironmentErrors.
class Driver {
 public:
  /// A `cl_mem`, or a CUDA device pointer. It lasts until the work that is queued on it is done.
  using Memory = std::shared_ptr<void>;
  using Module = std::shared_ptr<void>;

  /// A size, or else memory.
  struct Operand {
    void* memory;
    std::int64_t size;
  };

  virtual ~Driver() = default;

  virtual Memory allocate(std::size_t bytes) const = 0;
  /// A toolkit's own memory. Throws if that is known not to hold so many bytes on this device.
  virtual Memory adopt(void* memory, std::size_t bytes) const = 0;
  /// By default memory is a pointer, and so an offset in the device's one space of addresses.
  virtual MemoryPlace locate(void* memory) const {
    return {nullptr, reinterpret_cast<std::uintptr_t>(memory)};
  }
  virtual void zero(void* memory, std::size_t bytes) const = 0;
  // These two have finished with the host's array when they return.
  virtual void write(void* memory, const void* from, std::size_t bytes) const = 0;
  virtual void read(void* memory, void* to, std::size_t bytes) const = 0;

  /// Builds source, or finds its binary in the cache.
  virtual Module load(const std::string& source) const = 0;
  virtual void launch(void* module, const std::string& function, std::span<Operand> operands,
                      std::int64_t groups, std::array<int, 3> group_shape) const = 0;
  virtual void finish() const = 0;

  DeviceInfo info;
};

std::vector<Accelerator> find_opencl_devices();
std::vector<Accelerator> find_cuda_devices();

/// The binary that NVRTC makes for an architecture such as 90. It needs no device.
std::string compile_cuda(const std::string& source, int architecture);

}  // namespace gemcut::backends
