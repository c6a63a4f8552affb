// The two computations in Eigen's fixed-size matrices, to check and to race against.
#pragma once

#include <vector>

namespace demo {

using Reals = std::vector<double>;

/// Nodal DG for u_t + a . grad u = 0 on rectangles. Node (i, j) of a cell is the i-th along x.
struct Advection {
  static constexpr int side = 5;  ///< Nodes in each direction.
  static constexpr int face_nodes = 4 * side;

  Reals derivative;  ///< Of the nodal basis on [-1, 1], row-major.
  Reals velocity;    ///< For each cell, in its reference coordinates.
  Reals inflow;      ///< For each face: left, right, bottom, top. It includes the lift's weight.
  std::vector<int> neighbours;  ///< For each node of each face, the node across it.
};

void advect_by_eigen(const Advection& problem, const Reals& u, Reals& slope);

/// A cell's unknowns, with the interior ones first. Matrices are row-major.
constexpr int interior = 4, boundary = 12, unknowns = interior + boundary;

void condense_by_eigen(const Reals& matrices, const Reals& loads, Reals& schur, Reals& reduced);

}  // namespace demo
