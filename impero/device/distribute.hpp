// Cuts a block into perfect nests of work-item loops. A temporary that passes from nest to nest
// gains an axis for each loop that is cut, and one that stays with a work-item loses those axes.
//
//     for i: { t = f(i);  for j: y[i,j] = t * x[j] }
// ==> for i as work-items: t[i] = f(i);   for i, j as work-items: y[i,j] = t[i] * x[j]
#pragma once

#include <gemcut/impero/loop_tree.hpp>
#include <gemcut/impero/policy.hpp>

namespace gemcut::impero {

/// Each is given the loops around its subject, which are all spread.
struct Spreading {
  /// Whether a loop's iterations should go to different work-items. It must refuse a race, or else
  /// remove it.
  std::function<bool(Loop& loop, const Indices& outer)> spreads;
  /// Whether to cut a block around the loops that are spread, which hold this share of its work.
  std::function<bool(const Block& block, const Indices& outer, double share)> cuts;
  /// Whether an outermost serial loop may stay around the nests that it holds.
  bool enters_serial_loops = false;
};

/// The result has allocations, then the nests. What is not spread lies in nests that run once.
Block distribute(Block block, const Spreading& spreading);

/// What the user asks of a loop.
std::optional<WorkGroups::Role> role_for(const Index& index, const WorkGroups& choice);

/// Whether the user asks that some loop in the block be concurrent.
bool holds_tagged_loop(const Block& block, const WorkGroups& choice);

}  // namespace gemcut::impero
