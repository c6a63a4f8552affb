// Splits off the work that does not depend on some inputs, so that it is done once for many runs.
// Each such value is stored, or computed anew in every run, whichever makes a run cheapest.
//
//     y[q] = exp(a[q]) * 2 * x[q]   ==>   stored[q,0] = exp(a[q]) * 2;   y[q] = stored[q,0] * x[q]
#pragma once

#include <gemcut/gem/passes/cost_model.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

struct InvariantSplit {
  Program once;  ///< It has an output for each stored array, and so perhaps none.
  Program each_run;
  double cost;  ///< Of a run, in instructions.
};

/// What it takes to bring in one real, in instructions.
struct LoadCosts {
  double input;   ///< An entry of a variable.
  double stored;  ///< From a stream that is too long for the caches.
};

/// `varying` are the variables that change from run to run. The program has no complex numbers,
/// and reads none of its outputs. The stored arrays' names begin with `stem`.
InvariantSplit split_invariant(const Program& program, const Exprs& varying, const CostModel& model,
                               const LoadCosts& loads, const std::string& stem);

}  // namespace gemcut::gem
