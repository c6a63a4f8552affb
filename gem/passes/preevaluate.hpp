// Does a sum at compile time where only tables depend on its index, if that is cheaper to run.
//
//     sum{q}(T[q,i] * U[q,j] * a + U[q,i] * T[q,j] * a + T[q,i] * T[q,j] * b)
// ==> a * R[i,j] + b * S[i,j]
#pragma once

#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program preevaluate(const Program& program, const CostModel& model);

}  // namespace gemcut::gem
