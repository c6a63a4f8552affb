// Finds out whether an array on a device has changed, without bringing it to the host.
#pragma once

#include <gemcut/backends/array/kernel.hpp>
#include <gemcut/backends/device_array.hpp>

namespace gemcut::assembly {

class DeviceWatch {
 public:
  /// `options` name the accelerator.
  explicit DeviceWatch(const backends::Options& options);

  /// Whether two arrays of one size differ in any bit. It waits for the queue.
  bool differ(const backends::DeviceArray& now, const backends::DeviceArray& old) const;
  void copy(const backends::DeviceArray& now, const backends::DeviceArray& old) const;

 private:
  arrays::Kernel compare_, copy_;
  backends::DeviceArray answer_;
};

}  // namespace gemcut::assembly
