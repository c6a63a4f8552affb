// Solves a Poisson problem whose solution is known, on finer and finer meshes.
#pragma once

namespace demo {

/// Prints the errors and their rates, and says whether those are what theory predicts.
bool show_convergence();

}  // namespace demo
