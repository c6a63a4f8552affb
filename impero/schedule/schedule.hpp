// From a program in tensor algebra to a loop tree.
//
//     y[i] = sum{j}(A[i,j] * x[j])   ==>   for i: { s = 0; for j: s += A[i,j] * x[j]; y[i] = s }
#pragma once

#include <gemcut/gem/program.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// With `accumulate_into_outputs`, a sum that only an output uses adds its terms straight into that
/// output. That saves a temporary, but it keeps the sum in memory and not in a register.
///
/// Throws if an access cannot be proved to be in bounds.
Kernel schedule(const gem::Program& program, bool accumulate_into_outputs = true);

}  // namespace gemcut::impero
