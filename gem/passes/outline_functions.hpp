// Turns each intermediate that is to be a helper function into a routine, and its uses into calls.
//
//     f = function{i}(g(x[i]));  y[j] = f[j] + f[2 * j]   ==>   y[j] = f(x, j)[0] + f(x, 2 * j)[0]
#pragma once

#include <functional>

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// It goes after `split_complex`. Where it is left out, those intermediates are stored, and so is
/// one whose helper's program is not one that `can_be_called`.
Program outline_functions(const Program& program,
                          const std::function<bool(const Program&)>& can_be_called);

}  // namespace gemcut::gem
