// The three problems. Each says whether its answer was right. Two write a VTK file into `folder`.
#pragma once

#include <chrono>
#include <filesystem>

namespace demo {

bool solve_beam(int steps_across, const std::filesystem::path& folder);
bool solve_poisson(int steps, const std::filesystem::path& folder);
bool solve_on_device(int steps);

template <class Work>
double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}
      .count();
}

}  // namespace demo
