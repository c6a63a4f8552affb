// A view of a caller's array.
#include <cstring>

#include <fmt/core.h>

#include <gemcut/backends/view.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::arrays {
namespace {

using Axes = std::span<const View::Axis>;

/// Gives the end of what it has used of the image.
template <std::int64_t bytes, bool into_image>
std::byte* transfer(std::byte* first, Axes axes, std::byte* image) {
  const auto [extent, stride] = axes.empty() ? View::Axis{1, 0} : axes.front();
  if (axes.size() > 1) {
    for (std::int64_t k = 0; k < extent; ++k) {
      image = transfer<bytes, into_image>(first + k * stride * bytes, axes.subspan(1), image);
    }
    return image;
  }
  for (std::int64_t k = 0; k < extent; ++k, image += bytes) {
    std::byte* entry = first + k * stride * bytes;
    std::memcpy(into_image ? image : entry, into_image ? entry : image, bytes);
  }
  return image;
}

template <bool into_image>
std::byte* transfer(const View& view, std::byte* image) {
  if (view.on_device) throw InputError("an array is on a device, but is needed on the host");
  auto* first = static_cast<std::byte*>(view.data);
  switch (size_of(view.dtype)) {
    case 1:
      return transfer<1, into_image>(first, view.axes(), image);
    case 4:
      return transfer<4, into_image>(first, view.axes(), image);
    case 8:
      return transfer<8, into_image>(first, view.axes(), image);
    default:
      return transfer<16, into_image>(first, view.axes(), image);
  }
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

void gather(const View& view, std::byte* image) { transfer<true>(view, image); }

void scatter(const std::byte* image, const View& view) {
  transfer<false>(view, const_cast<std::byte*>(image));
}

}  // namespace gemcut::arrays
