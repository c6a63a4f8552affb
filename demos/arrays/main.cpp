// Runs the demos of array programs: gemcut_demo_arrays [advection | condensation] [--no-timing]
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include <fmt/core.h>

#include "../measure.hpp"
#include "demos.hpp"

namespace demo {

void check(const char* what, const Reals& found, const Reals& expected, double tolerance) {
  double largest = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const double difference = std::abs(found[k] - expected[k]);
    if (!(difference <= tolerance)) {
      throw std::runtime_error(fmt::format("{}: entry {} is off by {}", what, k, difference));
    }
    largest = std::max(largest, difference);
  }
  fmt::print("  {}: within {:.1e}\n", what, largest);
}

void race(int cells, const std::function<void()>& gemcut, const std::function<void()>& eigen) {
  const double ours = nanoseconds(gemcut) / cells;
  const double theirs = nanoseconds(eigen) / cells;
  fmt::print(
      "  On one core, a cell takes {:.0f} ns, and {:.0f} ns in Eigen: {:.1f} times as fast\n", ours,
      theirs, theirs / ours);
}

}  // namespace demo

int main(int argc, char** argv) try {
  const auto has = [&](std::string_view word) {
    return std::ranges::contains(argv + 1, argv + argc, word);
  };
  if (!has("condensation")) demo::run_advection(!has("--no-timing"));
  if (!has("advection")) demo::run_condensation(!has("--no-timing"));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
