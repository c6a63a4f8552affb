// Lays temporaries and tables out so that the lanes of a vector loop are neighbours in memory.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// The axis of each temporary that is to come last.
using VectorAxes = gem::ExprMap<std::size_t>;

gem::ExprSet padded_arrays(const Block& block);

/// The one axis whose subscript has `index`, if it steps by one.
std::optional<std::size_t> axis_along(const Expr& access, const Index& index);

/// Enters the axes along which a vector loop runs, for the temporaries that have none yet.
void claim_axes(const Loop& loop, VectorAxes& axes);

/// Moves those axes last, and gives each vector loop tables with its index last. Both are padded to
/// whole vectors. The padding repeats the last entry, so that idle lanes compute nothing invalid.
void lay_out_for_vectors(Kernel& kernel, VectorAxes axes);

}  // namespace gemcut::impero
