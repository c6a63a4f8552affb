// Puts a barrier wherever a work-item depends on another.
//
//     for g as groups: { for i as work-items: t[i] = x[g,i];
//                        for j as work-items: y[g,j] = t[7 - j] }
// ==> for g as groups: { for i ...;  local barrier;  for j ... }
//
// With t[j] there would be none, since each work-item would read what it wrote itself.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Local barriers go between the loops of work-items, never in them, so all of a group reach each
/// one. A global barrier goes between each two sub-kernels. It throws as `check_races` does.
Kernel insert_barriers(Kernel kernel);

}  // namespace gemcut::impero
