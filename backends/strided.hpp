// Where the entries of a caller's array lie: whether two arrays share any, and copies between an
// array and its dense, row-major image. What each call of a small kernel needs is inline.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <gemcut/backends/buffer.hpp>

namespace gemcut::backends {

inline bool overlap(const Bytes& a, const Bytes& b) {
  const auto x = reinterpret_cast<std::uintptr_t>(a.data);
  const auto y = reinterpret_cast<std::uintptr_t>(b.data);
  return x < y + b.bytes && y < x + a.bytes && a.bytes > 0 && b.bytes > 0;
}

/// Two blocks of one matrix may interleave without sharing an entry.
bool overlap(const Buffer& a, const Buffer& b);

/// The bytes of the entry at this row and column.
inline Bytes entry_of(const Buffer& matrix, std::int64_t row, std::int64_t column) {
  const std::size_t bytes = size_of(matrix.dtype);
  const std::int64_t offset = row * matrix.row_stride + column * matrix.column_stride;
  return {static_cast<std::byte*>(matrix.data) + offset * std::int64_t(bytes), bytes};
}

/// The bytes from a matrix's lowest entry to its highest.
inline Bytes hull_of(const Buffer& matrix) {
  if (matrix.size() == 0) return {};
  const std::int64_t row = matrix.rows - 1;
  const std::int64_t column = matrix.columns - 1;
  const auto [lowest, bytes] =
      entry_of(matrix, matrix.row_stride < 0 ? row : 0, matrix.column_stride < 0 ? column : 0);
  const std::int64_t steps =
      row * std::abs(matrix.row_stride) + column * std::abs(matrix.column_stride);
  return {lowest, bytes * static_cast<std::size_t>(steps + 1)};
}

enum class Copy : std::uint8_t { into_image, from_image };

/// Gives the end of what it has used of the image. `stride` is in entries of `bytes` each.
template <Copy direction, std::int64_t bytes>
std::byte* copy_row(std::byte* first, std::int64_t count, std::int64_t stride, std::byte* image) {
  constexpr bool inwards = direction == Copy::into_image;
  for (std::int64_t k = 0; k < count; ++k, image += bytes) {
    std::byte* entry = first + k * stride * bytes;
    std::memcpy(inwards ? image : entry, inwards ? entry : image, bytes);
  }
  return image;
}

/// Calls `action` with the size of an entry as a constant, so that a copy of one is a single move.
template <class Action>
void with_entry_size(gem::DType dtype, Action action) {
  switch (size_of(dtype)) {
    case 1:
      return action(std::integral_constant<std::int64_t, 1>{});
    case 4:
      return action(std::integral_constant<std::int64_t, 4>{});
    case 8:
      return action(std::integral_constant<std::int64_t, 8>{});
    default:
      return action(std::integral_constant<std::int64_t, 16>{});
  }
}

template <Copy direction>
void copy_matrix(const Buffer& matrix, void* image) {
  with_entry_size(matrix.dtype, [&](auto bytes) {
    const Buffer own = matrix;  // No store to the image can change a local.
    auto* next = static_cast<std::byte*>(image);
    for (std::int64_t row = 0; row < own.rows; ++row) {
      std::byte* first = static_cast<std::byte*>(own.data) + row * own.row_stride * bytes();
      next =
          copy_row<direction, decltype(bytes)::value>(first, own.columns, own.column_stride, next);
    }
  });
}

}  // namespace gemcut::backends
