// How a toolkit's arrays are taken in.
#include <fmt/core.h>

#include <gemcut/assembly/buffers.hpp>
#include <gemcut/backends/device_array.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::assembly {

void BoundBuffer::share_device_array() {
  const auto handle = std::make_shared<backends::DeviceArray>(backends::DeviceArray::of(*this));
  data = handle.get();
  owner = handle;
}

OnHost::OnHost(const Buffer& buffer) : Buffer(buffer) {
  if (!on_device) return;
  copy_ = std::make_shared<std::vector<gem::Complex>>(bytes_of(buffer) / sizeof(gem::Complex) + 1);
  data = copy_->data();
  on_device = false;
  backends::DeviceArray::of(buffer).read(in_memory_order(*this));
}

void require_countable(std::int64_t count, std::string_view what) {
  if (count > max_count) {
    throw UnsupportedError(fmt::format("{} {} are past the limit of {}", count, what, max_count));
  }
}

void require_on_host(const Buffer& buffer, std::string_view what) {
  if (buffer.on_device) {
    throw InputError(fmt::format("{} must be on the host, not on a device", what));
  }
}

std::vector<std::int32_t> checked_indices(const Buffer& indices, std::int64_t bound,
                                          std::string_view what) {
  require_on_host(indices, what);
  if (!is_integer(indices.dtype)) {
    throw InputError(fmt::format("{} must be integers, not {}", what, name_of(indices.dtype)));
  }
  std::vector<std::int32_t> result;
  result.reserve(indices.size());
  for (std::int64_t row = 0; row < indices.rows; ++row) {
    for (std::int64_t column = 0; column < indices.columns; ++column) {
      const std::int64_t at = row * indices.row_stride + column * indices.column_stride;
      const std::int64_t index = indices.dtype == gem::DType::int32
                                     ? static_cast<const std::int32_t*>(indices.data)[at]
                                     : static_cast<const std::int64_t*>(indices.data)[at];
      if (index < 0 || index >= bound) {
        throw InputError(fmt::format("{} have {} at position {}, outside [0, {})", what, index,
                                     result.size(), bound));
      }
      if (index > max_count) require_countable(index, what);
      result.push_back(static_cast<std::int32_t>(index));
    }
  }
  return result;
}

void require_dense(const Buffer& buffer, std::int64_t count, gem::DType dtype,
                   std::string_view what) {
  if (buffer.dtype != dtype) {
    throw InputError(
        fmt::format("{} holds {}, but must hold {}", what, name_of(buffer.dtype), name_of(dtype)));
  }
  if (buffer.size() != count) {
    throw InputError(fmt::format("{} has {} entries, but needs {}", what, buffer.size(), count));
  }
  if (!buffer.is_row_major()) {
    throw InputError(fmt::format("{} must be contiguous, and row-major if it is a matrix", what));
  }
}

}  // namespace gemcut::assembly
