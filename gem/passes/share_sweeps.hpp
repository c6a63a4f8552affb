// Computes together the values that share work but are then read along different axes. Left to the
// scheduler, each would take its reader's order of loops, and all that they share would be stored.
//
//     y[p,q] = {for p: a(g[p,q])}[..] + {for q: b(g[p,q])}[..]
// ==> s[p,q] = a(g[p,q]);  t[p,q] = b(g[p,q]);   y[p,q] = {for p: s[p,q]}[..] + {for q: t[p,q]}[..]
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// The values become new outputs, ahead of the program's own. The program must read none of its
/// outputs.
Program share_sweeps(const Program& program);

}  // namespace gemcut::gem
