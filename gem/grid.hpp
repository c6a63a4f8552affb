// Steps through the points of a box in row-major order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

using Point = std::vector<std::int64_t>;

/// `for (Grid grid{extents}; !grid.done(); grid.advance()) use(grid.point());`
class Grid {
 public:
  explicit Grid(Point extents)
      : extents_(std::move(extents)),
        point_(extents_.size()),
        done_(std::ranges::any_of(extents_, [](std::int64_t extent) { return extent <= 0; })) {}

  bool done() const { return done_; }
  const Point& point() const { return point_; }

  void advance() {
    for (std::size_t axis = point_.size(); axis-- > 0;) {
      if (++point_[axis] < extents_[axis]) return;
      point_[axis] = 0;
    }
    done_ = true;
  }

  /// The position of the current point in an array with these strides.
  std::size_t offset(const Point& strides) const {
    std::int64_t sum = 0;
    for (std::size_t axis = 0; axis < point_.size(); ++axis) sum += point_[axis] * strides[axis];
    return static_cast<std::size_t>(sum);
  }

 private:
  Point extents_;
  Point point_;
  bool done_;
};

/// For a row-major array over `axes`, its stride along each of `indices`: zero where it has no such
/// axis. `extent` maps an index to a number.
template <class Extent>
Point strides_along(const Indices& indices, const Indices& axes, Extent extent) {
  Point strides(indices.size());
  std::int64_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); stride *= extent(*axis++)) {
    const auto found = std::ranges::find(indices, *axis);
    if (found != indices.end()) strides[found - indices.begin()] = stride;
  }
  return strides;
}

}  // namespace gemcut::gem
