// The two demos of array programs, and how they report.
#pragma once

#include <functional>

#include "by_eigen.hpp"

namespace demo {

void run_advection(bool timed);
void run_condensation(bool timed);

/// Prints the largest difference, and throws if it is past `tolerance`.
void check(const char* what, const Reals& found, const Reals& expected, double tolerance);

void race(int cells, const std::function<void()>& gemcut, const std::function<void()>& eigen);

}  // namespace demo
