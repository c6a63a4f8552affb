// Removes a sum whose terms each pick one value of its index, by a Kronecker delta or by a table
// with a single 1 in each column. Collocated quadrature makes such tables.
//
//     sum{k}(delta(k, i) * x[k] * y[k])   ==>   x[i] * y[i]
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program cancel_deltas(const Program& program);

}  // namespace gemcut::gem
