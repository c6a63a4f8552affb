// A view of a caller's array, with what is needed to check it against a kernel's parameter.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include <gemcut/gem/number.hpp>

namespace gemcut::backends {

template <class T>
constexpr gem::DType dtype_of() {
  using gem::DType;
  if constexpr (std::same_as<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::signed_integral<T> && sizeof(T) >= 4) {
    return sizeof(T) == 4 ? DType::int32 : DType::int64;
  } else if constexpr (std::same_as<T, float> || std::same_as<T, double>) {
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  } else {
    static_assert(std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>,
                  "an array's entries must have one of gem's dtypes");
    return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
  }
}

/// A dense matrix, map or block of Eigen's, in either storage order.
template <class T>
concept StridedMatrix = requires(T& matrix) {
  *matrix.data();
  matrix.rows() * matrix.rowStride() + matrix.cols() * matrix.colStride();
};

template <class T, class Plain = std::remove_cvref_t<T>>
concept FloatingNumber = std::floating_point<Plain> || std::same_as<Plain, std::complex<float>> ||
                         std::same_as<Plain, std::complex<double>>;

/// It converts from a contiguous range, which is read as row-major, and from a matrix, whose rows
/// stand for the leading axes. It does not own the entries.
struct Buffer {
  Buffer() = default;

  template <class Range>
    requires(!StridedMatrix<Range>) &&
            std::contiguous_iterator<decltype(std::begin(std::declval<Range&>()))>
  Buffer(Range&& range) : Buffer(std::data(range), std::ssize(range), 1, 1, 1) {}

  template <StridedMatrix Matrix>
  Buffer(Matrix&& matrix)
      : Buffer(matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(),
               matrix.colStride()) {}

  /// One number, for a variable without axes.
  template <FloatingNumber T>
  Buffer(T&& number) : Buffer(&number, 1, 1, 1, 1) {}

  template <class T>
  Buffer(T* data, std::int64_t rows, std::int64_t columns, std::int64_t row_stride,
         std::int64_t column_stride)
      : data(const_cast<std::remove_const_t<T>*>(data)),
        rows(rows),
        columns(columns),
        row_stride(row_stride),
        column_stride(column_stride),
        dtype(dtype_of<std::remove_const_t<T>>()),
        writable(!std::is_const_v<T>) {}

  std::int64_t size() const { return rows * columns; }
  bool is_row_major() const {
    return (columns <= 1 || column_stride == 1) && (rows <= 1 || row_stride == columns);
  }

  void* data = nullptr;
  std::int64_t rows = 0, columns = 0, row_stride = 0, column_stride = 0;
  gem::DType dtype = gem::DType::float64;
  bool writable = false;
  bool on_device = false;  ///< Whether `data` is a DeviceArray, and not the entries.
};

/// A stretch of memory.
struct Bytes {
  void* data;
  std::size_t bytes;
};

}  // namespace gemcut::backends
