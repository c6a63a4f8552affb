// The queue that fuses loops.
#include <gemcut/gem/error.hpp>
#include <gemcut/impero/schedule/fusion_queue.hpp>

namespace gemcut::impero {

void FusionQueue::push(Terminal terminal) {
  const auto length = static_cast<int>(terminal.loops.size());
  std::size_t at = 0;
  for (const Index& index : terminal.loops) {
    const std::size_t child = nodes_[at].children.try_emplace(index, nodes_.size()).first->second;
    if (child == nodes_.size()) nodes_.push_back({.parent = at});
    const int depth = index == last_ ? 1 : length + 1;
    if (int& deepest = nodes_[child].deepest; depth > deepest) {
      nodes_[at].busy_children.erase({-deepest, child});
      deepest = depth;
      nodes_[at].busy_children.insert({-deepest, child});
    }
    at = child;
  }
  nodes_[at].waiting.push_back(std::move(terminal));
}

Terminal FusionQueue::pop() {
  if (empty()) throw InternalError("pop() from an empty queue");
  while (!nodes_[current_].is_busy()) current_ = nodes_[current_].parent;
  while (nodes_[current_].waiting.empty()) {
    current_ = nodes_[current_].busy_children.begin()->second;
  }

  // Last in, first out: a value is then computed just before its use, which saves registers.
  Terminal terminal = std::move(nodes_[current_].waiting.back());
  nodes_[current_].waiting.pop_back();
  for (std::size_t at = current_; at != 0 && !nodes_[at].is_busy(); at = nodes_[at].parent) {
    nodes_[nodes_[at].parent].busy_children.erase({-nodes_[at].deepest, at});
    nodes_[at].deepest = 0;
  }
  return terminal;
}

}  // namespace gemcut::impero
