// An OpenCL or a CUDA device, with a queue of work for it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct _cl_command_queue;

namespace gemcut::backends {

enum class Device : std::uint8_t {
  host,
  opencl,
  openmp_target,  ///< C with OpenMP's offload directives, built by the host's compiler.
  openacc,        ///< The same with OpenACC's.
  cuda,
};

/// Whether kernels for it run on an Accelerator. The others are functions of the host.
constexpr bool is_accelerator(Device device) {
  return device == Device::opencl || device == Device::cuda;
}

/// Throws unless `name` is "host", "opencl" or "cuda".
Device parse_target(std::string_view name);

/// The defaults are within those of every GPU that has doubles.
struct DeviceLimits {
  bool is_cpu = false;
  int vector_bytes = 0;  ///< Of a CPU.
  int group_size = 256;
  std::int64_t local_bytes = 32 << 10;
  std::int64_t constant_bytes = 64 << 10;
};

struct DeviceInfo {
  Device kind;
  std::string name;
  bool has_doubles;
  DeviceLimits limits;
};

class Driver;

/// Where some memory starts in a device's allocation.
struct MemoryPlace {
  void* allocation;
  std::size_t offset;
};

/// Copies share the queue. Any number of threads may use it at once.
class Accelerator {
 public:
  explicit Accelerator(std::shared_ptr<const Driver> driver) : driver_(std::move(driver)) {}

  /// Those of a kind, GPUs with doubles first. Each call gives the same queues. It throws if gemcut
  /// was built without that kind.
  static std::vector<Accelerator> all(Device kind);

  /// The first of those whose name holds `$GEMCUT_DEVICE`. Throws if there is none.
  static Accelerator usual(Device kind);

  /// A toolkit's own in-order OpenCL queue, with its context and device.
  static Accelerator of_queue(_cl_command_queue* queue);

  const DeviceInfo& info() const;

  /// Waits for all that has been queued.
  void finish() const;

  const Driver& driver() const { return *driver_; }
  bool operator==(const Accelerator&) const = default;

 private:
  std::shared_ptr<const Driver> driver_;
};

}  // namespace gemcut::backends
