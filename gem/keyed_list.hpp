// A short list of pairs, used as a map that keeps its keys in order of first use.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace gemcut::gem {

/// The value under `key`, which is made if there is none.
template <class Key, class Value>
Value& find_or_add(std::vector<std::pair<Key, Value>>& list, const Key& key) {
  const auto found = std::ranges::find(list, key, &std::pair<Key, Value>::first);
  return found != list.end() ? found->second : list.emplace_back(key, Value{}).second;
}

}  // namespace gemcut::gem
