// Adds up the lanes of several vectors at once, with shuffles.
//
//     s += a[0] + ... + a[7];  t += b[0] + ... + b[7]
// ==> v = sums(a, b);  s += v[0];  t += v[1]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The sum of the first `count` entries of an array, in the form that the pass looks for.
Expr sum_of_lanes(const Expr& vector, std::int64_t count);

/// In the nests that have a loop of run-time extent. It goes after `unroll_and_jam`.
Kernel add_lanes(Kernel kernel);

}  // namespace gemcut::impero
