// Writes each product with a small table as straight-line code, which takes a line of the operand
// to a line of the result. It suits code whose vector lanes lie along some other index.
//
//     sum{k < 2}({{1, 0}, {3, 4}}[q,k] * x[e,k])   ==>   {x[e,0], 3 * x[e,0] + 4 * x[e,1]}[q]
#pragma once

#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// It goes after `order_contractions`, and stops once it has written a few thousand products.
Program unroll_tables(const Program& program);

/// The same for the tables that are mostly zeros, which gain whatever lies in the lanes.
Program unroll_sparse_tables(const Program& program);

}  // namespace gemcut::gem
