// The star stencil with Eigen: one expression for each row, or for each plane. Slices of its
// Tensor module would be shorter, but are some fifty times as slow.
#include "with_eigen.hpp"

#include <Eigen/Core>

namespace demo {
namespace {

using Eigen::Index;
using Weights = std::span<const double>;

/// Assigns the stencil as one expression, in which `at(i, j, k)` is `u` moved by that much.
template <int... r>
void assign(auto&& v, Weights w, auto at, std::integer_sequence<int, r...> /*distances*/) {
  v = ((at(0, 0, 0) * w[0]) + ... +
       ((at(-r - 1, 0, 0) + at(r + 1, 0, 0) + at(0, -r - 1, 0) + at(0, r + 1, 0) +
         at(0, 0, -r - 1) + at(0, 0, r + 1)) *
        w[r + 1]));
}

template <int radius>
[[gnu::flatten]] void by_rows(Grid grid, Weights w, const double* u, double* v) {
  const Index row = grid.nz + 2 * radius, plane = row * (grid.ny + 2 * radius);
  for (Index x = 0; x < grid.nx; ++x) {
    for (Index y = 0; y < grid.ny; ++y) {
      const double* centre = u + (x + radius) * plane + (y + radius) * row + radius;
      const auto at = [&](Index i, Index j, Index k) {
        return Eigen::ArrayXd::Map(centre + i * plane + j * row + k, grid.nz);
      };
      assign(Eigen::ArrayXd::Map(v + (x * grid.ny + y) * grid.nz, grid.nz), w, at,
             std::make_integer_sequence<int, radius>{});
    }
  }
}

template <int radius>
[[gnu::flatten]] void by_planes(Grid grid, Weights w, const double* u, double* v) {
  const Index row = grid.nz + 2 * radius, plane = row * (grid.ny + 2 * radius);
  for (Index x = 0; x < grid.nx; ++x) {
    const double* centre = u + (x + radius) * plane + radius * row + radius;
    const auto at = [&](Index i, Index j, Index k) {
      return Eigen::ArrayXXd::Map(centre + i * plane + j * row + k, grid.nz, grid.ny,
                                  Eigen::OuterStride<>{row});
    };
    assign(Eigen::ArrayXXd::Map(v + x * grid.ny * grid.nz, grid.nz, grid.ny), w, at,
           std::make_integer_sequence<int, radius>{});
  }
}

template <int radius>
constexpr std::array<EigenForm, 2> forms{
    {{"Eigen, a row at a time", by_rows<radius>}, {"Eigen, a plane at a time", by_planes<radius>}}};

}  // namespace

std::array<EigenForm, 2> eigen_forms(int radius) { return radius == 1 ? forms<1> : forms<4>; }

}  // namespace demo
