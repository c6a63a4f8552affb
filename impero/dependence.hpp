// Whether the iterations of a loop may be interleaved.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

enum class Dependence : std::uint8_t {
  none,       ///< Iterations share nothing that is written, or only add to entries that vary.
  reduction,  ///< As `none`, except that all iterations add to some one entry.
  ordered,    ///< One iteration may read or overwrite what another writes.
};

/// Additions to an array that the loop does not read are taken to commute. So are assignments,
/// since the scheduler assigns each entry once.
Dependence dependence_of(const Loop& loop);

/// The entries, of arrays from outside the loop, that it adds to and that stay the same throughout.
Exprs running_sums(const Loop& loop);

}  // namespace gemcut::impero
