// The storage behind a handle, which frees a tree of any depth on a bounded stack. Private.
#pragma once

#include <utility>
#include <vector>

namespace gemcut::coffee {

template <class Node>
class SharedNode : public Node {
 public:
  explicit SharedNode(Node&& node) : Node(std::move(node)) {}
  SharedNode(const SharedNode&) = delete;
  SharedNode& operator=(const SharedNode&) = delete;

  /// Frees its children, unless the stack is deep: then the outermost destructor does.
  ~SharedNode() {
    constexpr int deepest = 64;
    thread_local int depth = 0;
    thread_local std::vector<Node>* postponed = nullptr;
    if (depth == deepest) {
      postponed->push_back(std::move(*this));
      return;
    }
    std::vector<Node> own;
    if (depth++ == 0) postponed = &own;
    release(*this);
    while (!own.empty()) {
      Node last = std::move(own.back());
      own.pop_back();
      release(last);
    }
    if (--depth == 0) postponed = nullptr;
  }

 private:
  static void release(Node& node) { [[maybe_unused]] const Node moved = std::move(node); }
};

}  // namespace gemcut::coffee
