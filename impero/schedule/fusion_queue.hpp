// The queue that fuses loops, by handing out terminals with the same loops one after another.
#pragma once

#include <map>
#include <set>
#include <vector>

#include <gemcut/impero/schedule/terminal.hpp>

namespace gemcut::impero {

/// It drains the current tuple of loops, then moves to one that shares the longest prefix with it.
/// Of those it takes the deepest first, because that one's inputs may yet join the others.
/// The tuples form a trie, so that no step scans the queue.
class FusionQueue {
 public:
  /// The loop over `last` is entered only when nothing else waits, so that it is entered once.
  explicit FusionQueue(std::optional<Index> last = std::nullopt) : last_(std::move(last)) {}

  void push(Terminal terminal);
  Terminal pop();
  bool empty() const { return !nodes_.front().is_busy(); }

 private:
  struct Node {
    bool is_busy() const { return !waiting.empty() || !busy_children.empty(); }

    std::size_t parent = 0;
    int deepest = 0;  ///< The longest tuple pushed here or below since this node was last idle.
    std::vector<Terminal> waiting{};
    std::map<Index, std::size_t> children{};
    std::set<std::pair<int, std::size_t>> busy_children{};  ///< By -deepest, then by age.
  };

  std::optional<Index> last_;
  std::vector<Node> nodes_{1};
  std::size_t current_ = 0;
};

}  // namespace gemcut::impero
