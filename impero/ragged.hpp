// Loops whose extents are not known when a kernel is compiled.
#pragma once

#include <gemcut/gem/scalar.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Such a loop is taken to be long, and to sweep a caller's arrays, which have no padding.
inline bool has_run_time_extent(const Loop& loop) { return !loop.index.extent().number(); }

/// Whether the loop, or one inside it, has.
inline bool holds_run_time_extent(const Loop& nest) {
  bool found = has_run_time_extent(nest);
  for_each<Loop>(nest.body, [&](const Loop& loop) { found = found || has_run_time_extent(loop); });
  return found;
}

/// A loop that runs once if `condition` holds. The passes leave what is in it as it is.
inline Loop only_if(const Expr& condition, Block body) {
  return {Index::ragged(gem::conditional(condition, 1, 0), "once"), std::move(body)};
}

inline bool is_only_if(const Loop& loop) {
  const Expr& extent = loop.index.extent();
  return extent.op() == gem::Op::conditional && extent.operand(1).number() &&
         extent.operand(2).number();
}

/// `body` in loops over the indices, outermost first.
inline Block nested_in(const Indices& indices, Block body) {
  for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
    body = {Loop{*index, std::move(body)}};
  }
  return body;
}

/// How many tiles cover `extent`.
inline Expr tile_count(const Expr& extent, std::int64_t size) {
  return gem::floor_divide(extent + (size - 1), size);
}

/// An index over a tile of `size`, or over what is `left` if that is less.
inline Index tile_index(std::int64_t size, const Expr& left, std::string name) {
  return Index::ragged(gem::minimum(left, size), std::move(name));
}

}  // namespace gemcut::impero
