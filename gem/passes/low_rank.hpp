// Shortens a sum between two tables whose columns span few dimensions, as the derivatives of
// polynomials do at many points.
//
//     sum{q}(T[q,i] * U[q,j] * c[q])      with T = P T' and U = Q U'
// ==> sum{m,n}(T'[m,i] * U'[n,j] * moments[m,n])      moments[m,n] = sum{q}(P[q,m] * Q[q,n] * c[q])
//
// A rank is exact: only directions at round-off level are dropped.
#pragma once

#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program compress_low_rank(const Program& program, const CostModel& model);

}  // namespace gemcut::gem
