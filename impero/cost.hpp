// What one call of a kernel costs, by counting.
#pragma once

#include <string>

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// A multiplication and its addition count as one operation, and a division or a function as
/// several. A run-time extent counts as `gem::expected_extent` says.
struct Cost {
  double scalar_operations = 0;
  double vector_operations = 0;
  double table_bytes = 0;
  double temporary_bytes = 0;
};

Cost cost_of(const Kernel& kernel);
std::string to_string(const Cost& cost);

/// Sums `cost(store)` over every run of every store in `block`.
double total_over_runs(const Block& block, const std::function<double(const Store&)>& cost);

}  // namespace gemcut::impero
