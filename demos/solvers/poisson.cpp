// -div(grad(u)) = f in a bent cube, with a known u on the boundary.
#include <Eigen/LU>
#include <fmt/core.h>

#include <gemcut/assembly/eigen.hpp>

#include "solvers.hpp"
#include "vtk.hpp"

namespace demo {
namespace {

using namespace gemcut::forms;
using namespace gemcut::assembly;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor>;

constexpr int degree = 4;
constexpr int quadrature_degree = 2 * degree + 1;

/// The matrix by hand, with the identity for the boundary's rows and columns.
Sparse assemble_by_hand(const Box& box, const Numbering& nodes, const Indices& boundary) {
  using Table = Eigen::Map<const Eigen::Matrix<double, 3, Eigen::Dynamic, Eigen::RowMajor>, 0,
                           Eigen::OuterStride<>>;
  const Rule rule = make_rule(Cell::hexahedron, quadrature_degree);
  const Eigen::Index points = rule.points.count, n = (degree + 1) * (degree + 1) * (degree + 1);
  const std::vector<double> linear = tabulate_lagrange(Cell::hexahedron, 1, rule.points);
  const std::vector<double> basis = tabulate_lagrange(Cell::hexahedron, degree, rule.points);

  std::vector<bool> is_fixed(nodes.count());
  std::vector<Eigen::Triplet<double>> triplets;
  for (const std::int32_t dof : boundary) {
    is_fixed[dof] = true;
    triplets.emplace_back(dof, dof, 1);
  }
  Eigen::MatrixXd B(3 * points, n);
  for (std::size_t cell = 0; cell < box.vertices.size() / 8; ++cell) {
    Eigen::Matrix<double, 8, 3> x;
    for (int k = 0; k < 8; ++k) {
      x.row(k) = Eigen::RowVector3d::Map(&box.coordinates[3L * box.vertices[8 * cell + k]]);
    }
    for (Eigen::Index q = 0; q < points; ++q) {
      const auto derivatives = [&](const std::vector<double>& table, Eigen::Index functions) {
        return Table{&table[(points + q) * functions], 3, functions,
                     Eigen::OuterStride<>{points * functions}};
      };
      const Eigen::Matrix3d Jt = derivatives(linear, 8).lazyProduct(x);
      const Eigen::Matrix3d push =
          std::sqrt(rule.weights[q] * std::abs(Jt.determinant())) * Jt.inverse();
      B.middleRows<3>(3 * q) = push.lazyProduct(derivatives(basis, n));
    }
    const Eigen::MatrixXd K = B.transpose() * B;
    const std::int32_t* dofs = &nodes.cells[cell * n];
    for (Eigen::Index k = 0; k < n * n; ++k) {
      if (!is_fixed[dofs[k / n]] && !is_fixed[dofs[k % n]]) {
        triplets.emplace_back(dofs[k / n], dofs[k % n], K(k));
      }
    }
  }
  Sparse matrix(nodes.count(), nodes.count());
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// A preconditioner sees each residual, so this one reports them.
template <class Base>
struct Reporting : Base {
  VectorXd solve(const VectorXd& residual) const {
    if (step++ % 50 == 0) fmt::print("    step {:3}: residual {:.1e}\n", step - 1, residual.norm());
    return Base::solve(residual);
  }
  mutable int step = 0;
};

template <class Preconditioner, class AnyMatrix>
VectorXd conjugate_gradients(const AnyMatrix& A, const VectorXd& b) {
  Eigen::ConjugateGradient<AnyMatrix, Eigen::Lower | Eigen::Upper, Reporting<Preconditioner>>
      solver{A};
  solver.setTolerance(1e-12);
  VectorXd u;
  const double time = milliseconds([&] { u = solver.solve(b); });
  fmt::print("    {} steps in {:.0f} ms\n", solver.iterations(), time);
  return u;
}

}  // namespace

bool solve_poisson(int steps, const std::filesystem::path& folder) {
  const auto bend = [](Point x) {
    return Point{x[0] + 0.1 * std::sin(3 * x[1]) * x[2], x[1] + 0.2 * x[0] * x[2], x[2]};
  };
  const Box box{Cell::hexahedron, {steps, steps, steps}, bend};
  const Numbering nodes = box.number(degree);
  // A box that is not bent has the same numbering.
  const Indices boundary =
      Box{Cell::hexahedron, {steps, steps, steps}, std::identity{}}.number(degree).where(
          [](const Point& x) {
            return std::ranges::any_of(x, [](double t) { return t < 1e-9 || t > 1 - 1e-9; });
          });
  VectorXd given = VectorXd::Zero(nodes.count());
  for (const std::int32_t dof : boundary) {
    const auto [x, y, z] = nodes.points[dof];
    given[dof] = std::sin(3 * x) * std::cos(2 * y) * std::exp(z);
  }

  const Space V{box.mesh, lagrange(degree)};
  const auto [u, v] = arguments(V);
  const Expr x = coordinate(box.mesh);
  const Expr exact = sin(3 * x[0]) * cos(2 * x[1]) * exp(x[2]);
  const Measure measure = dx({.degree = quadrature_degree});

  const Domain domain = box.domain();
  const Dofs dofs = Dofs{domain, V, nodes.cells, nodes.count()}.constrained(boundary);
  const Operator laplace{inner(grad(u), grad(v)) * measure, domain, dofs};
  VectorXd b(dofs.count());
  Vector{-div(grad(exact)) * v * measure, domain, dofs}.assemble(b);
  laplace.lift({b, given});

  fmt::print("  {} DoFs\n  gemcut's operator, which keeps {:.1f} MB:\n", dofs.count(),
             double(laplace.stored_bytes()) / 1e6);
  const VectorXd ours = conjugate_gradients<Jacobi<>>(EigenOperator<>{laplace}, b);
  Sparse matrix;
  const double time = milliseconds([&] { matrix = assemble_by_hand(box, nodes, boundary); });
  fmt::print("  Eigen's matrix of {:.1f} MB, assembled in {:.0f} ms:\n",
             12 * double(matrix.nonZeros()) / 1e6, time);
  const VectorXd theirs = conjugate_gradients<Eigen::DiagonalPreconditioner<double>>(matrix, b);

  const Coefficient solution{V, "solution"};
  const double error =
      std::sqrt(Functional{pow(solution - exact, 2) * dx({.degree = quadrature_degree + 2}),
                           domain,
                           {{solution, dofs, ours}}}());
  const double difference = (ours - theirs).norm() / theirs.norm();
  fmt::print("  The error in L2 is {:.1e}. The two solutions differ by {:.0e}.\n", error,
             difference);
  write_vtk(folder / "poisson.vtk", Cell::hexahedron, degree, nodes, "u",
            {ours.data(), std::size_t(ours.size())});
  return difference < 1e-9 && error < 0.02 * std::pow(steps, -(degree + 1));
}

}  // namespace demo
