// Checks on a loop tree.
#pragma once

#include <gemcut/gem/program.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Throws InputError, with a counterexample, unless every access is in bounds for all sizes.
/// Constant boxes are settled by interval arithmetic, and the rest by isl.
void prove_in_bounds(const Kernel& kernel);

/// The same for the loads of a program as its user wrote it. Inlining an intermediate would hide
/// a subscript that is outside its shape.
void prove_in_bounds(const gem::Program& program);

/// Throws InternalError unless every index and array is in scope where it is used, no input is
/// written, and each store's value is a scalar of its target's dtype.
void check_structure(const Kernel& kernel);

}  // namespace gemcut::impero
