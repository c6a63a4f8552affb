// Small lists of indices used as sets.
#pragma once

#include <algorithm>
#include <iterator>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

inline bool contains(const Indices& set, const Index& index) {
  return std::ranges::contains(set, index);
}

inline bool includes(const Indices& set, const Indices& subset) {
  return std::ranges::all_of(subset, [&](const Index& index) { return contains(set, index); });
}

inline bool intersects(const Indices& a, const Indices& b) {
  return std::ranges::any_of(a, [&](const Index& index) { return contains(b, index); });
}

/// The union of two sorted sets, sorted.
inline Indices unite(const Indices& a, const Indices& b) {
  Indices result;
  result.reserve(std::max(a.size(), b.size()));
  std::ranges::set_union(a, b, std::back_inserter(result));
  return result;
}

/// Those of `set` that are not in `unwanted`, in their order.
inline Indices without(Indices set, const Indices& unwanted) {
  std::erase_if(set, [&](const Index& index) { return contains(unwanted, index); });
  return set;
}

/// Those of `set` that are in `wanted`, in their order.
inline Indices within(Indices set, const Indices& wanted) {
  std::erase_if(set, [&](const Index& index) { return !contains(wanted, index); });
  return set;
}

inline Indices concatenate(Indices first, const Indices& second) {
  first.append_range(second);
  return first;
}

/// How often a loop over `index` is expected to run. A run-time size is taken to be large.
inline double expected_extent(const Index& index) {
  return static_cast<double>(index.extent().as_integer().value_or(1024));
}

inline double expected_volume(const Indices& indices) {
  double volume = 1;
  for (const Index& index : indices) volume *= expected_extent(index);
  return volume;
}

}  // namespace gemcut::gem
