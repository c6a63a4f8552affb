// Finds the structure of a scalar basis on a box whose functions are products of functions of one
// variable. It goes by values alone, so it serves any such basis in any DoF order.
#pragma once

#include <gemcut/forms/basis.hpp>

namespace gemcut::forms {

struct KroneckerFactors {
  std::vector<int> extents;  ///< How many functions each axis has.
  std::vector<int> dofs;     ///< The DoF of each product of them, in row-major order.
  /// By axis and by order of derivative: the functions at that axis's points, (points, functions).
  std::vector<std::vector<std::vector<double>>> tables;
};

/// `grid` holds the coordinates along each axis.
std::optional<KroneckerFactors> kronecker_factors(const Basis& basis, int order,
                                                  const std::vector<std::vector<double>>& grid);

}  // namespace gemcut::forms
