// The time and the error of a kernel, as the demos report them.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <span>

namespace demo {

/// The least time of the runs that fit into a fifth of a second.
inline double nanoseconds(const std::function<void()>& run) {
  using Clock = std::chrono::steady_clock;
  auto least = Clock::duration::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds{200}; Clock::now() < end;) {
    const auto start = Clock::now();
    run();
    least = std::min(least, Clock::now() - start);
  }
  return std::chrono::duration<double, std::nano>{least}.count();
}

/// The largest difference over the largest entry. A NaN is kept.
inline double relative_error(std::span<const double> found, std::span<const double> expected) {
  double error = 0, scale = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (std::isnan(found[k] - expected[k])) return found[k] - expected[k];
    error = std::max(error, std::abs(found[k] - expected[k]));
    scale = std::max(scale, std::abs(expected[k]));
  }
  return error / scale;
}

}  // namespace demo
