// A view of a caller's array with any number of axes, and any strides.
#pragma once

#include <array>
#include <span>

#include <gemcut/backends/buffer.hpp>

namespace gemcut::arrays {

/// A tensor or a tensor map of Eigen's, in either storage order.
template <class T, class Plain = std::remove_cvref_t<T>>
concept DenseTensor = requires(T& tensor) {
  *tensor.data();
  tensor.dimension(Plain::NumIndices);
  int{Plain::Layout};
};

/// It converts from all that a `Buffer` does, and from a tensor. It does not own the entries.
struct View {
  static constexpr std::size_t max_rank = 32;

  struct Axis {
    std::int64_t extent;
    std::int64_t stride;  ///< In entries.
  };

  // The axes past `rank` are left unset, since a call must take well under a microsecond.
  View(void* data, gem::DType dtype, bool writable)
      : data(data), dtype(dtype), writable(writable) {}

  template <class T>
  View(T* data, std::initializer_list<Axis> axes)
      : View(const_cast<std::remove_const_t<T>*>(data),
             backends::dtype_of<std::remove_const_t<T>>(), !std::is_const_v<T>) {
    for (const Axis& axis : axes) add_axis(axis);
  }

  template <class T>
    requires(!DenseTensor<T>) && std::convertible_to<T, backends::Buffer>
  View(T&& array) : View(backends::Buffer{array}, backends::StridedMatrix<T> ? 2 : 1) {}

  template <DenseTensor Tensor>
  View(Tensor&& tensor) : View(tensor.data(), {}) {
    using Plain = std::remove_cvref_t<Tensor>;
    for (int k = 0; k < Plain::NumIndices; ++k) add_axis({tensor.dimension(k), 0});
    make_dense(/*row_major=*/int{Plain::Layout} != 0);
  }

  std::span<const Axis> axes() const { return {axes_.data(), rank_}; }
  /// Throws past `max_rank`.
  void add_axis(Axis axis);
  /// Sets the strides.
  void make_dense(bool row_major);

  std::int64_t size() const;
  bool is_row_major() const;

  void* data;
  gem::DType dtype;
  bool writable;
  bool on_device = false;  ///< As in a `Buffer`.

 private:
  View(const backends::Buffer& buffer, int rank)
      : View(buffer.data, buffer.dtype, buffer.writable) {
    on_device = buffer.on_device;
    add_axis({buffer.rows, buffer.row_stride});
    if (rank == 2) add_axis({buffer.columns, buffer.column_stride});
  }

  std::size_t rank_ = 0;
  std::array<Axis, max_rank> axes_;
};

/// Copy between a view and its dense, row-major image.
void gather(const View& view, std::byte* image);
void scatter(const std::byte* image, const View& view);

}  // namespace gemcut::arrays
