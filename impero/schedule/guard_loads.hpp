// Keeps loads under the conditions that make them safe, wherever scheduling moves them.
//
//     conditional(i + 1 < n, 2 * x[i + 1], 0)
// ==> conditional(i + 1 < n, 2 * conditional(i + 1 < n, x[i + 1], 0), 0)
//
// Scheduling computes a node ahead of the conditional that uses it, and outside the loops that it
// does not depend on, even one that runs zero times. Arithmetic is safe there, since no division
// traps. A load may not be, so it takes its conditions along.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

std::vector<Store> guard_loads(std::vector<Store> stores);

/// Once they are scheduled, drops the tests that a loop is not empty from inside that loop.
void drop_loop_guards(Block& block);

}  // namespace gemcut::impero
