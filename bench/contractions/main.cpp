// Times eight batched contractions on one core, beside Eigen, LIBXSMM and the memory's own speed.
// Its arguments pick cases by a part of their names, or "compiler"; with none, it runs all.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include <fmt/core.h>

#include <gemcut/backends/arrays.hpp>

#include "cases.hpp"
#include "compiler.hpp"

namespace bench {
namespace {

using namespace gemcut::arrays;

constexpr std::array<std::int64_t, 3> counts{64, 4096, 100'000};

/// Aligned to a page, and then some way on, so that the arrays do not share their cache sets.
class Numbers {
 public:
  Numbers(std::int64_t count, std::size_t lines) : memory_(count + 512 + 8 * lines) {
    const std::size_t misaligned = reinterpret_cast<std::uintptr_t>(memory_.data()) / 8 % 512;
    all = std::span{memory_}.subspan(512 - misaligned + 8 * lines, count);
    std::minstd_rand random(lines + 1);
    for (double& entry : all) entry = double(random()) * 0x1p-30 - 1;
  }

  std::span<double> all;

 private:
  std::vector<double> memory_;
};

Rival ours(const Case& c, const Array& y) {
  const std::array sizes{volume(c.a), volume(c.b), volume(c.shared), volume(y(0).shape())};
  const bool shares = c.operands.contains('s');
  return [sizes, shares, kernel = compile({{"y", y}}, {})](const Batch& batch) {
    // Those that some kernels lack come at the ends.
    const std::array<Argument, 4> arguments{{{"b", std::span(batch.b, batch.count * sizes[1])},
                                             {"a", std::span(batch.a, batch.count * sizes[0])},
                                             {"y", std::span(batch.y, batch.count * sizes[3])},
                                             {"s", std::span(batch.shared, sizes[2])}}};
    kernel(std::span{arguments}.first(shares ? 4 : 3).subspan(sizes[1] > 0 ? 0 : 1));
  };
}

/// The least time of each, in nanoseconds for an element. They take turns, so that drift is shared.
std::vector<double> race(const std::vector<Rival>& rivals, const Batch& batch) {
  const int rounds = batch.count == counts.back() ? 4 : 9;
  std::vector<double> best(rivals.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < rivals.size(); ++k) {
      const int repeats = std::max(int(1e-3 / (best[k] * 1e-9 * double(batch.count))), 1);
      if (batch.count < counts.back()) rivals[k](batch);
      best[k] = std::min(
          best[k], seconds_of([&] { rivals[k](batch); }, repeats) * 1e9 / double(batch.count));
    }
  }
  return best;
}

void require_agreement(const std::vector<Rival>& rivals, const Batch& batch, std::span<double> y) {
  std::vector<double> expected;
  for (const Rival& rival : rivals) {
    std::ranges::fill(y, NAN);
    rival(batch);
    if (expected.empty()) expected.assign(y.begin(), y.end());
    if (!std::ranges::equal(y, expected,
                            [](double a, double b) { return std::abs(a - b) < 1e-11; })) {
      throw std::runtime_error("the results differ");
    }
  }
}

/// Gives how many times as fast as Eigen we are on the smallest batch.
double run(const Case& c) {
  const Numbers shared{volume(c.shared), 3};
  const Array result = result_of(c, shared.all);
  const int y_size = volume(result(0).shape());
  const Numbers a{counts.back() * volume(c.a), 0};
  const Numbers b{counts.back() * volume(c.b), 21};
  const Numbers y{counts.back() * y_size, 42};
  const auto batch_of = [&](std::int64_t count) {
    return Batch{count, a.all.data(), b.all.data(), shared.all.data(), y.all.data()};
  };
  std::vector<Rival> rivals{ours(c, result), libxsmm_form(c.contraction)};
  for (const Rival& form : eigen_forms(c.contraction)) rivals.push_back(form);
  require_agreement(rivals, batch_of(61), y.all.first(std::size_t{61} * y_size));

  double in_cache = 0;
  double against_eigen = 0;
  for (const std::int64_t count : counts) {
    const std::vector<double> times = race(rivals, batch_of(count));
    const auto eigen = std::min_element(times.begin() + 2, times.end());
    const double memory =
        std::ranges::min(race(memory_sweeps(volume(c.a), volume(c.b), y_size), batch_of(count)));
    if (count == counts.front()) {
      in_cache = times[0];
      against_eigen = *eigen / times[0];
    }
    fmt::print("| {} | {} | {:.1f} | {:.0f} | {:.2f} | {:.2f} | {:.0f}% |\n", c.name, count,
               times[0], c.flops / times[0], *eigen / times[0], times[1] / times[0],
               100 * std::max(memory, in_cache) / times[0]);
    std::fflush(stdout);
  }
  return against_eigen;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const auto is_wanted = [&](const std::string& name) {
    return argc == 1 || std::any_of(argv + 1, argv + argc,
                                    [&](const char* part) { return name.contains(part); });
  };
  fmt::print(
      "| Contraction | Elements | ns each | GFLOP/s | × Eigen | × LIBXSMM | Of the bound "
      "|\n|---|--:|--:|--:|--:|--:|--:|\n");
  double product = 1;
  int count = 0;
  for (const bench::Case& c : bench::contractions()) {
    if (!is_wanted(c.name)) continue;
    product *= bench::run(c);
    ++count;
  }
  if (count > 0) {
    fmt::print("\nAt 64 elements, {:.2f} times Eigen in the geometric mean.\n\n",
               std::pow(product, 1.0 / count));
  }
  if (is_wanted("compiler")) bench::time_the_compiler();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
