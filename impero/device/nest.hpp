// Perfect nests of the loops that a device runs at the same time.
#pragma once

#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

inline bool is_concurrent(const Loop& loop) {
  return loop.role == Loop::Role::group || loop.role == Loop::Role::work_item;
}

/// Whether the extent is the same throughout a call.
inline bool is_rectangular(const Loop& loop) { return depends_only_on_sizes(loop.index.extent()); }

/// The last of the perfectly nested loops that have the role of `nest`.
template <class LoopType>
LoopType& innermost(LoopType& nest) {
  auto* inner = sole_loop_in(nest);
  return inner != nullptr && inner->role == nest.role ? innermost(*inner) : nest;
}

/// Calls `visit` on each outermost concurrent loop in `block`.
template <class Statements, class Visit>
void for_each_nest(Statements& block, Visit&& visit) {
  for (auto& statement : block) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop != nullptr) is_concurrent(*loop) ? visit(*loop) : for_each_nest(loop->body, visit);
  }
}

/// The indices of a perfect nest, outermost first.
Indices indices_of(const Loop& nest);

/// The inverse of the two. Without indices, it is a loop that runs once.
Loop nest_of(const Indices& indices, Block body, Loop::Role role);

/// The number of iterations of a nest.
Expr volume_of(const Indices& indices);

/// Of a loop. A test, or a tile that may be cut short, is taken to run in full.
double expected_runs(const Index& index);

/// About how many instructions a block runs.
double weight_of(const Block& block);

}  // namespace gemcut::impero
