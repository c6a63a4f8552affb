// Computes once two blocks of a matrix that are each other's transposes, if copying is cheaper.
//
//     A[2i,2j+1] += sum{q}(T[q,i] * U[q,j] * c[q]);   A[2i+1,2j] += sum{q}(U[q,i] * T[q,j] * c[q])
// ==> B[i,j] = sum{q}(T[q,i] * U[q,j] * c[q]);   A[2i,2j+1] += B[i,j];   A[2i+1,2j] += B[j,i]
#pragma once

#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

Program share_transposes(Program program, const CostModel& model);

}  // namespace gemcut::gem
