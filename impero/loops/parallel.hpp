// What decides whether a loop's iterations run at the same time.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Whether no iteration touches an entry that another writes. Unlike `dependence_of`, it takes no
/// additions to commute, and it sees through unrolling: `y[8 * i + l]` and `y[8 * i + 4 + l]`, with
/// `l < 4`, stay within one iteration's eight entries.
bool is_parallel(const Loop& loop);

/// About how many operations, loads and stores the whole loop runs: a real, in the run-time sizes.
Expr work_of(const Loop& loop);

}  // namespace gemcut::impero
