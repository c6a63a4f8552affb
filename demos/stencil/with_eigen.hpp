// The star stencil in the two fastest ways that Eigen offers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace demo {

/// `v` has nx by ny by nz points. `u` has a halo of `radius` more on each side.
struct Grid {
  std::int64_t nx, ny, nz;
};

struct EigenForm {
  const char* name;
  /// `weights[r]` is for the six points at distance r, and `weights[0]` for the centre.
  void (*apply)(Grid grid, std::span<const double> weights, const double* u, double* v);
};

/// For a radius of 1 or 4, which they know when they are compiled.
std::array<EigenForm, 2> eigen_forms(int radius);

}  // namespace demo
