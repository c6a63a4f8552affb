// gemcut::assembly: functionals, vectors, sparse matrices and matrix-free operators over a mesh.
//
// <gemcut/assembly/eigen.hpp> adds an operator for Eigen's iterative solvers.
#pragma once

#include <gemcut/assembly/matrix.hpp>
#include <gemcut/assembly/operator.hpp>
#include <gemcut/assembly/orientation.hpp>
#include <gemcut/assembly/vector.hpp>
#include <gemcut/forms.hpp>
