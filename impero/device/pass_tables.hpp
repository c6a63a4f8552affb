// Moves tables out of a kernel's source, into one more parameter for each of their dtypes.
//
//     f(y): y[i] = table0[i, k] * table1[k]
// ==> f(y, tables): y[i] = tables[4 * i + k] * tables[12 + k]
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Those in `kept` stay. It gives the new parameters' values, as literals with one axis.
Exprs pass_tables(Kernel& kernel, const gem::ExprSet& kept);

}  // namespace gemcut::impero
