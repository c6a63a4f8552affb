// Settles, for each intermediate of an array program, whether it is inlined, stored or computed by
// a helper function.
//
//     a = array{i}(2 * x[i]);  b = array{i}(exp(a[i]));  y[j] = b[j] + b[j + 1]
// ==> b = stored{i}(exp(2 * x[i]));  y[j] = b[j] + b[j + 1]
//
// One that is only ever read at one place is inlined, which fuses its loop with its reader's. One
// whose readers agree on its first subscripts is stored for one value of those at a time.
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// Afterwards every intermediate is `stored` or `function`. Each adds a bounded number of nodes,
/// unless the user has asked for it to be inlined; where that grows past a limit, it throws.
Program place_intermediates(const Program& program);

bool has_intermediates(const Program& program);

}  // namespace gemcut::gem
