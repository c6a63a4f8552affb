// An array that stays on a device between calls.
#pragma once

#include <gemcut/backends/accelerator.hpp>
#include <gemcut/backends/buffer.hpp>

namespace gemcut::backends {

/// It goes wherever a kernel for its accelerator takes a Buffer. A call that is given only such
/// arrays returns once its work is queued, unless it must check their entries. Copies share the
/// entries.
class DeviceArray {
 public:
  /// Of zeros.
  DeviceArray(Accelerator accelerator, gem::DType dtype, std::int64_t count);
  /// A copy of dense, row-major entries.
  DeviceArray(const Accelerator& accelerator, const Buffer& values);
  /// Over a toolkit's own `cl_mem`, or its pointer into the device's primary CUDA context.
  DeviceArray(Accelerator accelerator, gem::DType dtype, std::int64_t count, void* memory);

  /// The array behind a buffer that is `on_device`.
  static const DeviceArray& of(const Buffer& buffer) {
    return *static_cast<const DeviceArray*>(buffer.data);
  }
  operator Buffer() const;

  // These take dense entries of the array's dtype and size. `read` waits for the queue.
  void write(const Buffer& values) const;
  void read(const Buffer& values) const;
  void zero() const;

  const Accelerator& accelerator() const { return accelerator_; }
  gem::DType dtype() const { return dtype_; }
  std::int64_t size() const { return count_; }
  /// Those of the matrix that it was made from, or else 1.
  std::int64_t columns() const { return columns_; }
  /// The `cl_mem`, or the CUDA pointer.
  void* memory() const { return memory_.get(); }
  bool overlaps(const DeviceArray& other) const;

 private:
  std::size_t bytes() const;
  void require_like(const Buffer& values) const;

  Accelerator accelerator_;
  gem::DType dtype_;
  std::int64_t count_;
  std::int64_t columns_ = 1;
  std::shared_ptr<void> memory_;
  MemoryPlace place_{};
};

}  // namespace gemcut::backends
