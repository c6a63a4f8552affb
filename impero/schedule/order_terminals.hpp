// Orders the work that some stores need, backwards from the stores.
#pragma once

#include <gemcut/impero/schedule/stager.hpp>
#include <gemcut/impero/schedule/terminal.hpp>

namespace gemcut::impero {

/// The expressions of `stores`, from which to make their stager.
Exprs roots_of(const std::vector<Store>& stores);

/// The terminals in the order in which they run. Each store stands for all values of its target's
/// free indices, and none may read an array that one of them writes.
///
/// A node takes the order of its loops from the terminal that uses it first, and a sum runs its own
/// loops innermost. So an accumulator is a scalar, and an operand that lacks one of the sum's outer
/// loops leaves the nest and is stored. A sum over `tile` runs outermost instead.
std::vector<Terminal> order_terminals(const std::vector<Store>& stores, Stager& stager,
                                      bool accumulate_into_outputs,
                                      const std::optional<Index>& tile);

}  // namespace gemcut::impero
