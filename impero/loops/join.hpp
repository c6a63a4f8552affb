// Makes one kernel of several that run one after another.
//
//     f(x, t): t = 2 * x      g(t, y): y += t      ==>   g(x, y): allocate t;  t = 2 * x;  y += t
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The result takes those of the stages' parameters that are named in `parameters`, in that order,
/// and the rest become temporaries.
Kernel join(std::string name, std::vector<Kernel> stages, const Exprs& parameters);

}  // namespace gemcut::impero
