// An array that stays on a device between calls.
#include <fmt/core.h>

#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::backends {

DeviceArray::DeviceArray(Accelerator accelerator, gem::DType dtype, std::int64_t count)
    : accelerator_(std::move(accelerator)),
      dtype_(dtype),
      count_(count),
      memory_(accelerator_.driver().allocate(std::max<std::size_t>(bytes(), 1))),
      place_(accelerator_.driver().locate(memory())) {
  zero();
}

DeviceArray::DeviceArray(const Accelerator& accelerator, const Buffer& values)
    : DeviceArray(accelerator, values.dtype, values.size()) {
  columns_ = std::max<std::int64_t>(values.columns, 1);
  write(values);
}

DeviceArray::DeviceArray(Accelerator accelerator, gem::DType dtype, std::int64_t count,
                         void* memory)
    : accelerator_(std::move(accelerator)), dtype_(dtype), count_(count) {
  if (memory == nullptr && count != 0) {
    throw InputError(fmt::format("the memory for a device array of {} entries is null", count));
  }
  const Driver& driver = accelerator_.driver();
  memory_ = count == 0 ? driver.allocate(1) : driver.adopt(memory, bytes());
  place_ = driver.locate(memory_.get());
}

bool DeviceArray::overlaps(const DeviceArray& other) const {
  if (count_ == 0 || other.count_ == 0 || accelerator_ != other.accelerator_) return false;
  return place_.allocation == other.place_.allocation &&
         place_.offset < other.place_.offset + other.bytes() &&
         other.place_.offset < place_.offset + bytes();
}

DeviceArray::operator Buffer() const {
  Buffer buffer;
  buffer.data = const_cast<DeviceArray*>(this);
  buffer.rows = count_;
  buffer.columns = buffer.row_stride = buffer.column_stride = 1;
  buffer.dtype = dtype_;
  buffer.writable = buffer.on_device = true;
  return buffer;
}

std::size_t DeviceArray::bytes() const {
  std::int64_t bytes = 0;
  if (count_ < 0 || __builtin_mul_overflow(count_, size_of(dtype_), &bytes)) {
    throw InputError(fmt::format("a device array cannot have {} entries", count_));
  }
  return static_cast<std::size_t>(bytes);
}

void DeviceArray::require_like(const Buffer& values) const {
  if (values.on_device || values.dtype != dtype_ || values.size() != count_ ||
      !values.is_row_major()) {
    throw InputError(
        fmt::format("a device array of {} {} needs as many on the host, dense and row-major; "
                    "it is given {} {}",
                    count_, name_of(dtype_), values.size(), name_of(values.dtype)));
  }
}

void DeviceArray::write(const Buffer& values) const {
  require_like(values);
  if (count_ > 0) accelerator_.driver().write(memory(), values.data, bytes());
}

void DeviceArray::read(const Buffer& values) const {
  require_like(values);
  if (!values.writable) throw InputError("a device array cannot be read into a const one");
  if (count_ > 0) accelerator_.driver().read(memory(), values.data, bytes());
}

void DeviceArray::zero() const {
  if (count_ > 0) accelerator_.driver().zero(memory(), bytes());
}

}  // namespace gemcut::backends
