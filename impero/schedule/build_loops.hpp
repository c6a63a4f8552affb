// Groups a list of terminals into loops, and gives each computed node its temporary.
#pragma once

#include <gemcut/impero/schedule/stager.hpp>
#include <gemcut/impero/schedule/terminal.hpp>

namespace gemcut::impero {

/// Neighbouring terminals share the loops with which both of their tuples begin. A temporary has an
/// axis only for each loop that it outlives. A scalar that is used once, in the loop that computes
/// it, becomes part of the statement that uses it.
Block build_loops(const std::vector<Terminal>& terminals, const Stager& stager, Kernel& kernel);

}  // namespace gemcut::impero
