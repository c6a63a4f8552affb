// The two computations in Eigen's fixed-size matrices.
#include "by_eigen.hpp"

#include <Eigen/LU>

namespace demo {
namespace {

template <int rows, int columns = rows>
using Matrix = Eigen::Matrix<double, rows, columns, Eigen::RowMajor>;

}  // namespace

void advect_by_eigen(const Advection& problem, const Reals& u, Reals& slope) {
  constexpr std::size_t side = Advection::side;
  const Matrix<side> d{problem.derivative.data()};
  for (std::size_t e = 0; e < u.size() / (side * side); ++e) {
    const Eigen::Map<const Matrix<side>> own{&u[e * side * side]};
    Eigen::Map<Matrix<side>> result{&slope[e * side * side]};
    result = -problem.velocity[2 * e] * d.lazyProduct(own) -
             problem.velocity[2 * e + 1] * own.lazyProduct(d.transpose());
    Matrix<4, side> across;
    for (int k = 0; k < Advection::face_nodes; ++k) {
      across.data()[k] = u[problem.neighbours[e * Advection::face_nodes + k]];
    }
    for (const int end : {0, 1}) {
      const int line = end * int{side - 1};
      result.row(line) += problem.inflow[4 * e + end] * (across.row(end) - own.row(line));
      result.col(line) +=
          problem.inflow[4 * e + 2 + end] * (across.row(2 + end).transpose() - own.col(line));
    }
  }
}

void condense_by_eigen(const Reals& matrices, const Reals& loads, Reals& schur, Reals& reduced) {
  for (std::size_t e = 0; e < loads.size() / unknowns; ++e) {
    const Eigen::Map<const Matrix<unknowns>> k{&matrices[e * unknowns * unknowns]};
    const Eigen::Map<const Eigen::Vector<double, unknowns>> f{&loads[e * unknowns]};
    // At this order Eigen inverts by cofactors, which is its fastest way.
    const Matrix<interior> inverse = k.topLeftCorner<interior, interior>().inverse();
    const Matrix<boundary, interior> w =
        k.bottomLeftCorner<boundary, interior>().lazyProduct(inverse);
    Eigen::Map<Matrix<boundary>>{&schur[e * boundary * boundary]} =
        k.bottomRightCorner<boundary, boundary>() -
        w.lazyProduct(k.topRightCorner<interior, boundary>());
    Eigen::Map<Eigen::Vector<double, boundary>>{&reduced[e * boundary]} =
        f.tail<boundary>() - w.lazyProduct(f.head<interior>());
  }
}

}  // namespace demo
