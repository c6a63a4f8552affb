// A neo-Hookean beam that is clamped at one end and sags under its own weight.
#include <Eigen/LU>
#include <Eigen/SparseCholesky>
#include <fmt/core.h>

#include "solvers.hpp"
#include "vtk.hpp"

namespace demo {
namespace {

using namespace gemcut::forms;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;

constexpr double mu = 1, lambda = 2, weight = 4e-3;
constexpr int quadrature_degree = 4;

/// Overwrites the residual and the Jacobian at the present displacement.
using Linearise = std::function<void(VectorXd&, Sparse&)>;

/// The same by hand: element matrices of fixed size, added to a matrix that has its pattern.
class ByHand {
 public:
  ByHand(const Box& box, const Numbering& nodes, const Indices& clamped, const VectorXd& u)
      : box_(box), nodes_(nodes), u_(u), is_clamped_(u.size()) {
    for (const std::int32_t dof : clamped) is_clamped_[dof] = true;
  }

  void operator()(VectorXd& residual, Sparse& jacobian) const {
    residual.setZero();
    std::vector<Eigen::Triplet<double>> triplets;
    const bool is_first = jacobian.nonZeros() == 0;
    jacobian.coeffs().setZero();
    for (std::size_t cell = 0; cell < nodes_.cells.size() / 10; ++cell) {
      const auto dof = [&](int k) { return 3 * nodes_.cells[10 * cell + k / 3] + k % 3; };
      const auto [r, K] = element(cell);
      for (int j = 0; j < 30; ++j) {
        if (!is_clamped_[dof(j)]) residual[dof(j)] += r[j];
        for (int i = 0; i < 30; ++i) {
          if (is_clamped_[dof(i)] || is_clamped_[dof(j)]) continue;
          if (is_first) triplets.emplace_back(dof(i), dof(j), K(i, j));
          if (!is_first) jacobian.coeffRef(dof(i), dof(j)) += K(i, j);
        }
      }
    }
    for (int dof = 0; dof < u_.size(); ++dof) {
      if (is_clamped_[dof] && is_first) triplets.emplace_back(dof, dof, 1);
      if (is_clamped_[dof] && !is_first) jacobian.coeffRef(dof, dof) = 1;
    }
    if (is_first) jacobian.setFromTriplets(triplets.begin(), triplets.end());
  }

 private:
  using ByNode = Eigen::Matrix<double, 3, 10>;

  std::pair<Eigen::Vector<double, 30>, Eigen::Matrix<double, 30, 30>> element(
      std::size_t cell) const {
    const auto vertex = [&](int k) {
      return Eigen::Vector3d::Map(&box_.coordinates[3L * box_.vertices[4 * cell + k]]);
    };
    Eigen::Matrix3d J;
    J << vertex(1) - vertex(0), vertex(2) - vertex(0), vertex(3) - vertex(0);
    const Eigen::Matrix3d push = J.inverse().transpose();
    ByNode u;
    for (int a = 0; a < 10; ++a) u.col(a) = u_.segment<3>(3L * nodes_.cells[10 * cell + a]);

    ByNode r = ByNode::Zero();
    Eigen::Matrix<double, 30, 30> K = Eigen::Matrix<double, 30, 30>::Zero();
    for (int q = 0; q < rule_.points.count; ++q) {
      const Eigen::Map<const Eigen::Matrix<double, 4, 10, Eigen::RowMajor>, 0, Eigen::OuterStride<>>
          basis{&table_[10L * q], Eigen::OuterStride<>{10L * rule_.points.count}};
      const double w = rule_.weights[q] * std::abs(J.determinant());
      const ByNode G = push * basis.bottomRows<3>();
      const Eigen::Matrix3d F = Eigen::Matrix3d::Identity() + u * G.transpose();
      const ByNode H = F.inverse().transpose() * G;
      const double c = lambda * std::log(F.determinant()) - mu;
      r += w * (mu * F * G + c * H);
      r.row(2) += w * weight * basis.row(0);
      for (int a = 0; a < 10; ++a) {
        for (int b = 0; b < 10; ++b) {
          auto block = K.block<3, 3>(3L * a, 3L * b);
          block += w * lambda * H.col(a) * H.col(b).transpose() -
                   w * c * H.col(b) * H.col(a).transpose();
          block.diagonal().array() += w * mu * G.col(a).dot(G.col(b));
        }
      }
    }
    return {r.reshaped(), K};
  }

  const Box& box_;
  const Numbering& nodes_;
  const VectorXd& u_;
  std::vector<bool> is_clamped_;
  Rule rule_ = make_rule(Cell::tetrahedron, quadrature_degree);
  std::vector<double> table_ = tabulate_lagrange(Cell::tetrahedron, 2, rule_.points);
};

/// Whether it converged. `u` starts at zero.
bool newton(const char* name, const Linearise& linearise, VectorXd& u) {
  VectorXd residual(u.size());
  Sparse jacobian(u.size(), u.size());
  constexpr int most_steps = 20;
  for (int step = 0; step < most_steps; ++step) {
    const double time = milliseconds([&] { linearise(residual, jacobian); });
    fmt::print("  {:6} step {}: residual {:.1e}, assembled in {:.1f} ms\n", name, step,
               residual.norm(), time);
    if (residual.norm() < 1e-11) return true;
    u -= Eigen::SimplicialLDLT<Sparse>{jacobian}.solve(residual).eval();
  }
  return false;
}

}  // namespace

bool solve_beam(int steps_across, const std::filesystem::path& folder) {
  const Box box{Cell::tetrahedron, {6 * steps_across, steps_across, steps_across}, [](Point x) {
                  return Point{6 * x[0], x[1], x[2]};
                }};
  const Numbering nodes = box.number(2);
  const Indices clamped = nodes.where([](const Point& x) { return x[0] < 1e-9; }, 3);

  const Space V{box.mesh, vector(lagrange(2))};
  const Coefficient u{V, "u"};
  const Expr F = identity(3) + grad(u);
  const Expr energy =
      mu / 2 * inner(F, F) - mu * ln(det(F)) + lambda / 2 * pow(ln(det(F)), 2) + weight * u[2];
  const Form residual_form = derivative(energy * dx({.degree = quadrature_degree}), u);

  const gemcut::assembly::Domain domain = box.domain();
  const gemcut::assembly::Dofs dofs{domain, V, nodes.cells, 3 * nodes.count()};
  VectorXd ours = VectorXd::Zero(dofs.count());
  const gemcut::assembly::Vector residual{
      residual_form, domain, dofs.constrained(clamped), {{u, dofs, ours}}};
  const gemcut::assembly::Matrix jacobian{
      derivative(residual_form, u), domain, dofs.constrained(clamped), {{u, dofs, ours}}};
  const auto by_gemcut = [&](VectorXd& r, Sparse& J) {
    residual.assemble(r);
    jacobian.assemble(J);
  };

  VectorXd theirs = ours;
  fmt::print("  {} DoFs. The first step makes the pattern, and gemcut compiles in it too.\n",
             dofs.count());
  const bool converged = newton("gemcut", by_gemcut, ours) &&
                         newton("Eigen", ByHand{box, nodes, clamped, theirs}, theirs);
  const double difference = (ours - theirs).norm() / theirs.norm();
  fmt::print("  The tip sinks by {:.4f}. The two solutions differ by {:.0e}.\n", -ours.minCoeff(),
             difference);
  write_vtk(folder / "beam.vtk", Cell::tetrahedron, 2, nodes, "displacement",
            {ours.data(), std::size_t(ours.size())});
  return converged && difference < 1e-8;
}

}  // namespace demo
