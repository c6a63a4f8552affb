// Checks and times work on a device.
#include "table.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

namespace bench {

Checksum checksum_of(std::span<const double> values, std::int64_t count) {
  Checksum checksum;
  std::size_t place = 0;
  for (std::int64_t k = 0; k < count; ++k) {
    // No two weights are alike, so an entry in the wrong place shows.
    const double term = values[place] * (1 + std::uint32_t(k * 2654435761U) * 0x1p-32);
    checksum.sum += k % 2 == 0 ? term : -term;
    checksum.scale += std::abs(term);
    if (++place == values.size()) place = 0;
  }
  return checksum;
}

double seconds_for(const std::function<void()>& run) {
  using Clock = std::chrono::steady_clock;
  auto least = Clock::duration::max();
  const auto end = Clock::now() + std::chrono::milliseconds{200};
  for (int round = 0; round < 3 || Clock::now() < end; ++round) {
    const auto start = Clock::now();
    run();
    least = std::min(least, Clock::now() - start);
  }
  return std::chrono::duration<double>{least}.count();
}

Table::Table(const gemcut::backends::Driver& driver) : driver_(driver) {
  fmt::print(
      "{}\n\n| Case | Size | Millions a second | GB/s | GFLOP/s | Of the bound | × the host |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      driver.info.name);
}

void Table::add(const Trial& trial, void* result, const std::function<void()>& queue) {
  // Several at once, so that the wait for the device counts for little.
  constexpr int repeats = 4;
  const double seconds = seconds_for([&] {
                           for (int k = 0; k < repeats; ++k) queue();
                           driver_.finish();
                         }) /
                         repeats;
  std::vector<double> values(trial.result_size);
  driver_.read(result, values.data(), values.size() * sizeof(double));
  const double error = checksum_of(values, trial.result_size).sum - trial.expected.sum;
  if (!(std::abs(error) <= 1e-13 * trial.expected.scale)) {
    throw std::runtime_error(trial.name + ": the result differs from the host's");
  }

  if (bandwidth_ == 0) {
    bandwidth_ = trial.bytes / seconds;
  } else if (peak_ == 0) {
    peak_ = trial.flops / seconds;
  }
  const double bound = std::max(trial.bytes / bandwidth_, peak_ > 0 ? trial.flops / peak_ : 0);
  const auto unless_zero = [](double value, int digits) {
    return value > 0 ? fmt::format("{:.{}f}", value, digits) : "";
  };
  fmt::print("| {} | {:.0f} | {:.1f} | {:.1f} | {} | {:.0f}% | {} |\n", trial.name, trial.units,
             trial.units / seconds / 1e6, trial.bytes / seconds / 1e9,
             unless_zero(trial.flops / seconds / 1e9, 1), 100 * bound / seconds,
             unless_zero(trial.host_seconds / seconds, 2));
  std::fflush(stdout);
}

}  // namespace bench
