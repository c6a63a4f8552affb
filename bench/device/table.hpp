// Checks and times work on a device, a row of a table at a time. It needs only a driver.
#pragma once

#include <functional>

#include <gemcut/backends/driver.hpp>

namespace bench {

/// A weighted sum of doubles, and that of their magnitudes.
struct Checksum {
  double sum = 0;
  double scale = 0;
};

/// Of `count` entries that go through `values` over and over.
Checksum checksum_of(std::span<const double> values, std::int64_t count);

struct Trial {
  std::string name;
  double units;  ///< DoFs or elements.
  double bytes;  ///< That must move.
  double flops;  ///< Or 0, where they are not counted.
  std::int64_t result_size;
  Checksum expected;        ///< From the host's back end.
  double host_seconds = 0;  ///< Or 0, on another machine.
};

/// The least time of several runs.
double seconds_for(const std::function<void()>& run);

/// Its first trial measures the bandwidth, and its second the peak of arithmetic.
class Table {
 public:
  explicit Table(const gemcut::backends::Driver& driver);

  /// `queue` queues the work that writes `result`. Throws if that is wrong.
  void add(const Trial& trial, void* result, const std::function<void()>& queue);

 private:
  const gemcut::backends::Driver& driver_;
  double bandwidth_ = 0;
  double peak_ = 0;
};

}  // namespace bench
