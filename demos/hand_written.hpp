// Element matrices on affine tetrahedra, written by hand with Eigen's fixed-size matrices.
//
// The arrays are row-major, and the DoFs are in Basix's order.
#pragma once

namespace demo {

constexpr double lame_lambda = 1.25;
constexpr double lame_mu = 0.8;

using HandWritten = void (*)(double* matrix, const double* coordinates);

void poisson_p1(double* matrix, const double* coordinates);
void poisson_p2(double* matrix, const double* coordinates);
void elasticity_p1(double* matrix, const double* coordinates);
void elasticity_p2(double* matrix, const double* coordinates);

}  // namespace demo
