// Times what surrounds a kernel: a call's overhead, and the generation of code.
#pragma once

#include <chrono>
#include <functional>

namespace bench {

inline double seconds_of(const std::function<void()>& action, int repeats = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

void time_the_compiler();

}  // namespace bench
