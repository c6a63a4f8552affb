// Solves a Poisson problem whose solution is known, on finer and finer meshes.
#include "convergence.hpp"

#include <cmath>
#include <numbers>

#include <Eigen/SparseCholesky>
#include <fmt/core.h>

#include <gemcut/forms.hpp>

namespace demo {
namespace {

using namespace gemcut::forms;

/// A cell as a toolkit keeps it. A DoF on the boundary, where the solution is zero, is numbered -1.
struct Triangle {
  std::vector<double> coordinates;
  std::vector<int> dofs;
};

/// The unit square in 2 n^2 triangles. The DoFs are the inner points of a grid, row by row.
std::vector<Triangle> unit_square(int n, int degree) {
  using GridPoint = std::array<int, 2>;
  const int last = n * degree;
  const auto triangle = [&](const std::array<GridPoint, 3>& corners) {
    Triangle cell;
    // The point that is `k` steps from corner a to corner b.
    const auto add_dof = [&](int a, int b, int k) {
      const int i = corners[a][0] * (degree - k) + corners[b][0] * k;
      const int j = corners[a][1] * (degree - k) + corners[b][1] * k;
      const bool is_inner = i > 0 && j > 0 && i < last && j < last;
      cell.dofs.push_back(is_inner ? (j - 1) * (last - 1) + i - 1 : -1);
    };
    for (int a = 0; a < 3; ++a) {
      for (const int step : corners[a]) cell.coordinates.push_back(double(step) / n);
      add_dof(a, a, 0);
    }
    for (const std::vector<int>& edge : entities_of(Cell::triangle, 1)) {
      for (int k = 1; k < degree; ++k) add_dof(edge[0], edge[1], k);
    }
    return cell;
  };
  std::vector<Triangle> cells;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      cells.push_back(triangle({{{i, j}, {i + 1, j}, {i + 1, j + 1}}}));
      cells.push_back(triangle({{{i, j}, {i, j + 1}, {i + 1, j + 1}}}));
    }
  }
  return cells;
}

struct Poisson {
  int degree;
  Coefficient solution;
  Kernel stiffness, load, squared_error;
};

Poisson compile_poisson(int degree) {
  using std::numbers::pi;
  const Mesh mesh{Cell::triangle};
  const Space V{mesh, lagrange(degree)};
  const auto [u, v] = arguments(V);
  const Coefficient solution{V, "solution"};
  const Expr x = coordinate(mesh);
  const Expr exact = sin(pi * x[0]) * sin(pi * x[1]);
  const Expr f = -div(grad(exact));
  return {degree, solution, compile(inner(grad(u), grad(v)) * dx), compile(f * v * dx),
          compile(pow(solution - exact, 2) * dx)};
}

Eigen::VectorXd solve(const Poisson& problem, const std::vector<Triangle>& cells, int unknowns) {
  const int size = problem.solution.space().dof_count();
  Eigen::MatrixXd A(size, size);
  Eigen::VectorXd b(size);
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::VectorXd right = Eigen::VectorXd::Zero(unknowns);
  for (const auto& [coordinates, dofs] : cells) {
    problem.stiffness(A, coordinates);
    problem.load(b, coordinates);
    for (int i = 0; i < size; ++i) {
      if (dofs[i] < 0) continue;
      right[dofs[i]] += b[i];
      for (int j = 0; j < size; ++j) {
        if (dofs[j] >= 0) entries.emplace_back(dofs[i], dofs[j], A(i, j));
      }
    }
  }
  Eigen::SparseMatrix<double> matrix(unknowns, unknowns);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>{matrix}.solve(right);
}

double l2_error(const Poisson& problem, int n) {
  const std::vector<Triangle> cells = unit_square(n, problem.degree);
  const int side = n * problem.degree - 1;
  const Eigen::VectorXd solution = solve(problem, cells, side * side);
  double total = 0;
  for (const auto& [coordinates, dofs] : cells) {
    std::vector<double> values;
    for (const int dof : dofs) values.push_back(dof < 0 ? 0 : solution[dof]);
    double part = 0;
    problem.squared_error(part, coordinates, {{problem.solution, values}});
    total += part;
  }
  return std::sqrt(total);
}

}  // namespace

bool show_convergence() {
  bool as_predicted = true;
  fmt::print("  degree  triangles   L2 error  rate  in theory\n");
  for (const int degree : {1, 2}) {
    const Poisson problem = compile_poisson(degree);
    double coarser = l2_error(problem, 8);
    for (const int n : {16, 32, 64}) {
      const double error = l2_error(problem, n);
      const double rate = std::log2(std::exchange(coarser, error) / error);
      fmt::print("  {:6} {:10} {:10.2e} {:5.2f} {:10}\n", degree, 2 * n * n, error, rate,
                 degree + 1);
      as_predicted = as_predicted && std::abs(rate - (degree + 1)) < 0.1;
    }
  }
  return as_predicted;
}

}  // namespace demo
