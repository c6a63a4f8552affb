// Drops the temporaries that nothing reads. They are left where unrolling has folded a use away.
//
//     t = a * b;  y[0] = t;  u = a / b;  y[1] = 0   ==>   t = a * b;  y[0] = t;  y[1] = 0
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

Kernel remove_unused(Kernel kernel);

}  // namespace gemcut::impero
