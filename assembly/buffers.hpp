// How a toolkit's arrays are taken in: numbers by reference, and indices as a checked copy.
#pragma once

#include <memory>
#include <ranges>
#include <string_view>
#include <vector>

#include <gemcut/backends/buffer.hpp>

namespace gemcut::assembly {

using backends::Buffer;

/// A buffer that is read at later calls, so it does not convert from a temporary that owns its
/// entries.
struct BoundBuffer : Buffer {
  BoundBuffer() = default;
  template <class T>
    requires std::convertible_to<T, Buffer> &&
             (std::is_lvalue_reference_v<T> || std::ranges::borrowed_range<T> ||
              !std::default_initializable<T> || std::derived_from<T, Buffer>)
  BoundBuffer(T&& array) : Buffer(std::forward<T>(array)) {
    if (on_device) share_device_array();
  }

  std::shared_ptr<const void> owner;  ///< Keeps a DeviceArray alive.

 private:
  void share_device_array();
};

/// A buffer's entries on the host, laid out as they were. They are a copy if it is on a device.
class OnHost : public Buffer {
 public:
  explicit OnHost(const Buffer& buffer);

 private:
  std::shared_ptr<std::vector<gem::Complex>> copy_;
};

/// The same entries as one column.
inline Buffer in_memory_order(Buffer array) {
  array.rows = array.size();
  array.columns = array.row_stride = 1;
  return array;
}

using IndexArray = std::shared_ptr<const std::vector<std::int32_t>>;

/// The most cells, entities, nodes of a map or entries of a sparse matrix.
constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max();

/// Throws if there are more of `what` than that.
void require_countable(std::int64_t count, std::string_view what);

void require_on_host(const Buffer& buffer, std::string_view what);

/// The entries in row-major order. Throws, naming `what`, unless they are integers in [0, bound).
std::vector<std::int32_t> checked_indices(const Buffer& indices, std::int64_t bound,
                                          std::string_view what);

/// Throws, naming `what`, unless the buffer holds `count` entries of `dtype`, one after another.
void require_dense(const Buffer& buffer, std::int64_t count, gem::DType dtype,
                   std::string_view what);

inline std::size_t bytes_of(const Buffer& buffer) {
  return static_cast<std::size_t>(buffer.size()) * size_of(buffer.dtype);
}

/// Calls `action` with a null pointer to the C++ type of a floating dtype.
template <class Action>
void with_scalar_type(gem::DType dtype, Action action) {
  if (dtype == gem::DType::float32) action(static_cast<float*>(nullptr));
  if (dtype == gem::DType::float64) action(static_cast<double*>(nullptr));
  if (dtype == gem::DType::complex64) action(static_cast<std::complex<float>*>(nullptr));
  if (dtype == gem::DType::complex128) action(static_cast<std::complex<double>*>(nullptr));
}

}  // namespace gemcut::assembly
