// A view of a caller's array.

#include <fmt/core.h>

#include <gemcut/backends/array/view.hpp>
#include <gemcut/backends/strided.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::arrays {
namespace {

using backends::Copy;

/// Gives the end of what it has used of the image.
template <Copy direction, std::int64_t bytes>
std::byte* copy_axes(std::byte* first, std::span<const View::Axis> axes, std::byte* image) {
  const auto [extent, stride] = axes.empty() ? View::Axis{1, 0} : axes.front();
  if (axes.size() <= 1) return backends::copy_row<direction, bytes>(first, extent, stride, image);
  for (std::int64_t k = 0; k < extent; ++k) {
    image = copy_axes<direction, bytes>(first + k * stride * bytes, axes.subspan(1), image);
  }
  return image;
}

template <Copy direction>
void copy_view(const View& view, std::byte* image) {
  if (view.on_device) throw InputError("an array is on a device, but is needed on the host");
  backends::with_entry_size(view.dtype, [&](auto bytes) {
    copy_axes<direction, decltype(bytes)::value>(static_cast<std::byte*>(view.data), view.axes(),
                                                 image);
  });
}

}  // namespace

void View::add_axis(Axis axis) {
  if (rank_ == max_rank) {
    throw UnsupportedError(fmt::format("an array has more than {} axes", max_rank));
  }
  axes_[rank_++] = axis;
}

void View::make_dense(bool row_major) {
  std::int64_t stride = 1;
  for (std::size_t k = 0; k < rank_; ++k) {
    Axis& axis = axes_[row_major ? rank_ - 1 - k : k];
    axis.stride = stride;
    stride *= axis.extent;
  }
}

std::int64_t View::size() const {
  std::int64_t count = 1;
  for (const Axis& axis : axes()) count *= axis.extent;
  return count;
}

bool View::is_row_major() const {
  std::int64_t stride = 1;
  for (std::size_t k = rank_; k-- > 0; stride *= axes_[k].extent) {
    if (axes_[k].extent > 1 && axes_[k].stride != stride) return size() == 0;
  }
  return true;
}

void gather(const View& view, std::byte* image) { copy_view<Copy::into_image>(view, image); }

void scatter(const std::byte* image, const View& view) {
  copy_view<Copy::from_image>(view, const_cast<std::byte*>(image));
}

}  // namespace gemcut::arrays
