// The right-hand side of a nodal discontinuous Galerkin method, with upwind fluxes, for
// u_t + a . grad u = 0 on a periodic square. The nodes are the Gauss-Lobatto points of degree 4.
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include <gemcut/backends/arrays.hpp>

#include "demos.hpp"

namespace demo {
namespace {

using namespace gemcut::arrays;

constexpr int side = Advection::side, nodes = side * side;
constexpr int across = 32, cells = across * across;
constexpr std::array wind{1.0, -0.5};
constexpr double end_weight = 0.1;
const std::array<double, side> points{-1, -std::sqrt(3.0 / 7), 0, std::sqrt(3.0 / 7), 1};

/// Which of a cell's nodes is the k-th on a face.
int node_on(int face, int k) {
  const int line = face % 2 * (side - 1);
  return face < 2 ? line * side + k : k * side + line;
}

Array right_hand_side(const Reals& derivative) {
  const auto n = size("cells");
  const Array u = placeholder("u", {n, side, side});
  const Array velocity = placeholder("velocity", {n, 2});
  const Array inflow = placeholder("inflow", {n, 4});
  const Array neighbours = index_placeholder("neighbours", {n, 4, side}, n * nodes);

  const Array d = constant({side, side}, derivative);
  const Array along_x = einsum("ik,ekj->eij", d, u);
  const Array along_y = einsum("jk,eik->eij", d, u);
  const Array outside = take(reshape(u, {-1}), neighbours);

  // The mass matrix is diagonal, so a face's flux goes to its own nodes alone.
  return index_lambda({n, side, side}, [&](auto e, auto i, auto j) {
    const auto flux = [&](int face, const Array& normal, const Array& tangent) {
      return where(normal == face % 2 * (side - 1),
                   inflow(e, face) * (outside(e, face, tangent) - u(e, i, j)), 0);
    };
    return flux(0, i, j) + flux(1, i, j) + flux(2, j, i) + flux(3, j, i) -
           velocity(e, 0) * along_x(e, i, j) - velocity(e, 1) * along_y(e, i, j);
  });
}

/// By the barycentric formula.
Reals derivative_matrix() {
  std::array<double, side> products{};
  for (int i = 0; i < side; ++i) {
    products[i] = 1;
    for (int j = 0; j < side; ++j) products[i] *= i == j ? 1 : points[i] - points[j];
  }
  Reals d(nodes);
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      if (i == j) continue;
      d[i * side + j] = products[i] / products[j] / (points[i] - points[j]);
      d[i * side + i] -= d[i * side + j];
    }
  }
  return d;
}

/// The lines of the mesh are unevenly spaced.
double coordinate(int column, double point) {
  const auto line = [](int k) {
    return double(k) / across + 0.05 * std::sin(2 * std::numbers::pi * k / across);
  };
  return std::lerp(line(column), line(column + 1), (point + 1) / 2);
}

Advection make_problem() {
  Advection problem{derivative_matrix(), {}, {}, {}};
  for (int e = 0; e < cells; ++e) {
    for (int face = 0; face < 4; ++face) {
      std::array place{e / across, e % across};
      int& column = place[face / 2];
      const double speed = 2 * wind[face / 2] / (coordinate(column, 1) - coordinate(column, -1));
      const int outwards = face % 2 == 0 ? -1 : 1;
      if (face % 2 == 0) problem.velocity.push_back(speed);
      problem.inflow.push_back(std::max(-outwards * speed, 0.0) / end_weight);
      column = (column + outwards + across) % across;
      for (int k = 0; k < side; ++k) {
        problem.neighbours.push_back((place[0] * across + place[1]) * nodes + node_on(face ^ 1, k));
      }
    }
  }
  return problem;
}

}  // namespace

void run_advection(bool timed) {
  fmt::print("A nodal DG right-hand side on {} cells of degree {}\n", cells, side - 1);
  const Advection problem = make_problem();
  const Kernel kernel = compile({{"slope", right_hand_side(problem.derivative)}}, {});

  constexpr double wave = 2 * std::numbers::pi;
  Reals u;
  Reals exact;
  for (int k = 0; k < cells * nodes; ++k) {
    const double x = coordinate(k / nodes / across, points[k / side % side]);
    const double y = coordinate(k / nodes % across, points[k % side]);
    u.push_back(std::sin(wave * (x + y)));
    exact.push_back(-wave * (wind[0] + wind[1]) * std::cos(wave * (x + y)));
  }
  Reals slope(u.size());
  Reals expected(u.size());
  const auto ours = [&] {
    kernel({{"u", u},
            {"velocity", problem.velocity},
            {"inflow", problem.inflow},
            {"neighbours", problem.neighbours},
            {"slope", slope}});
  };
  const auto theirs = [&] { advect_by_eigen(problem, u, expected); };
  ours();
  check("A smooth wave, against its exact rate of change", slope, exact, 1e-4);
  for (std::size_t k = 0; k < u.size(); ++k) u[k] += double(k * k % 7) / 7;
  ours();
  theirs();
  check("A wave with jumps, against Eigen", slope, expected, 1e-10);
  if (timed) race(cells, ours, theirs);
}

}  // namespace demo
