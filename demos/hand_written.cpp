// Element matrices on affine tetrahedra, written by hand with Eigen's fixed-size matrices.
#include "hand_written.hpp"

#include <array>
#include <cmath>

#include <Eigen/Core>
#include <Eigen/Geometry>

namespace demo {
namespace {

template <int rows, int columns>
using Matrix = Eigen::Matrix<double, rows, columns, Eigen::RowMajor>;

/// An entry for each DoF, padded to whole vectors.
template <int dofs>
using Row = Matrix<1, dofs <= 4 ? 4 : (dofs + 7) / 8 * 8>;

/// The gradients of the basis functions at points of equal weight.
template <int dofs, int points>
struct Gradients {
  std::array<std::array<Row<dofs>, 3>, points> at;  ///< By point and axis.
  double weight;
};

inline Gradients<4, 1> linear(const double* coordinates) {
  const Eigen::Map<const Eigen::Matrix<double, 3, 4>> x{coordinates};
  const Eigen::Vector3d a = x.col(1) - x.col(0), b = x.col(2) - x.col(0), c = x.col(3) - x.col(0);
  const Eigen::Vector3d n1 = b.cross(c), n2 = c.cross(a), n3 = a.cross(b);
  const double determinant = a[0] * n1[0] + a[1] * n1[1] + a[2] * n1[2], scale = 1 / determinant;
  Gradients<4, 1> g;
  for (int k = 0; k < 3; ++k) {
    g.at[0][k] = scale * Eigen::RowVector4d{-(n1[k] + n2[k] + n3[k]), n1[k], n2[k], n3[k]};
  }
  g.weight = std::abs(determinant) * (1.0 / 6);
  return g;
}

/// With barycentric coordinates L, the basis is L_i (2 L_i - 1) at vertices and 4 L_i L_j on edges.
/// These are its derivatives with respect to L_1, L_2 and L_3, at the points of a rule of degree 2.
const std::array<Row<10>, 12> quadratic_table = [] {
  constexpr std::array<std::array<int, 2>, 6> edges{
      {{2, 3}, {1, 3}, {1, 2}, {0, 3}, {0, 2}, {0, 1}}};
  std::array<Row<10>, 12> table;
  for (int q = 0; q < 4; ++q) {
    const auto L = [q](int i) { return i == q ? 0.5854101966249685 : 0.1381966011250105; };
    Matrix<4, Row<10>::SizeAtCompileTime> d = decltype(d)::Zero();
    for (int i = 0; i < 4; ++i) d(i, i) = 4 * L(i) - 1;
    for (int e = 0; e < 6; ++e) {
      const auto [i, j] = edges[e];
      d(i, 4 + e) = 4 * L(j);
      d(j, 4 + e) = 4 * L(i);
    }
    for (int k = 0; k < 3; ++k) table[3 * q + k] = d.row(k + 1) - d.row(0);
  }
  return table;
}();

inline Gradients<10, 4> quadratic(const double* coordinates) {
  const Gradients<4, 1> barycentric = linear(coordinates);
  Gradients<10, 4> g;
  g.weight = barycentric.weight / 4;
  for (int q = 0; q < 4; ++q) {
    const Row<10>* d = &quadratic_table[3 * q];
    for (int k = 0; k < 3; ++k) {
      const Row<4>& dL = barycentric.at[0][k];
      g.at[q][k] = dL[1] * d[0] + dL[2] * d[1] + dL[3] * d[2];
    }
  }
  return g;
}

template <int dofs, int points>
void poisson(double* matrix, const Gradients<dofs, points>& g) {
  for (int i = 0; i < dofs; ++i) {
    Row<dofs> row = Row<dofs>::Zero();
    for (const auto& [x, y, z] : g.at) row += x[i] * x + y[i] * y + z[i] * z;
    Eigen::Map<Matrix<1, dofs>>{matrix + i* dofs} = g.weight * row.template head<dofs>();
  }
}

/// With S the integral of grad(phi_i) grad(phi_j)^T, a block is lambda S + mu (S^T + tr(S) I).
template <int dofs, int points>
void elasticity(double* matrix, const Gradients<dofs, points>& g) {
  const double lambda = lame_lambda * g.weight, mu = lame_mu * g.weight;
  for (int i = 0; i < dofs; ++i) {
    std::array<Row<dofs>, 9> S;  // Entry by entry, for all j at once.
    for (int k = 0; k < 9; ++k) {
      S[k] = g.at[0][k / 3][i] * g.at[0][k % 3];
      for (int q = 1; q < points; ++q) S[k] += g.at[q][k / 3][i] * g.at[q][k % 3];
    }
    const Row<dofs> trace = mu * (S[0] + S[4] + S[8]);
    for (int a = 0; a < 3; ++a) {
      std::array<Row<dofs>, 3> row;
      for (int b = 0; b < 3; ++b) row[b] = lambda * S[3 * a + b] + mu * S[3 * b + a];
      row[a] += trace;
      for (int j = 0; j < dofs; ++j) {
        for (int b = 0; b < 3; ++b) *matrix++ = row[b][j];
      }
    }
  }
}

}  // namespace

void poisson_p1(double* matrix, const double* coordinates) { poisson(matrix, linear(coordinates)); }
void poisson_p2(double* matrix, const double* coordinates) {
  poisson(matrix, quadratic(coordinates));
}
void elasticity_p1(double* matrix, const double* coordinates) {
  elasticity(matrix, linear(coordinates));
}
void elasticity_p2(double* matrix, const double* coordinates) {
  elasticity(matrix, quadratic(coordinates));
}

}  // namespace demo
