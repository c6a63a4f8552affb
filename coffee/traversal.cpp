// Visiting and rewriting, with the path from the root kept on the heap.
#include <algorithm>
#include <unordered_map>

#include <gemcut/coffee/children.hpp>
#include <gemcut/coffee/traversal.hpp>

namespace gemcut::coffee {
namespace {

using Place = std::variant<const Statement*, const Declarator*, const Expr*>;

/// So that the first child is the first to be popped.
void push_children(Place parent, std::vector<Place>& stack) {
  const auto first = std::ssize(stack);
  const auto push = [&](const auto& child) { stack.emplace_back(&child); };
  if (const auto* declarator = std::get_if<const Declarator*>(&parent)) {
    for_each_child(**declarator, push);
  } else if (const auto* expr = std::get_if<const Expr*>(&parent)) {
    for_each_in((*expr)->node(), push);
  } else {
    for_each_in(std::get<const Statement*>(parent)->node(), push);
  }
  std::reverse(stack.begin() + first, stack.end());
}

const auto& function_for(const Statement*, const auto& functions) { return functions.statement; }
const auto& function_for(const Declarator*, const auto& functions) { return functions.declarator; }
const auto& function_for(const Expr*, const auto& functions) { return functions.expression; }

void walk_from(Place root, const Visitor& visitor) {
  const auto enters = [&](const auto* node) {
    const auto& function = function_for(node, visitor);
    return !function || function(*node);
  };
  for (std::vector<Place> stack{root}; !stack.empty();) {
    const Place place = stack.back();
    stack.pop_back();
    if (std::visit(enters, place)) push_children(place, stack);
  }
}

class Rewriting {
 public:
  explicit Rewriting(const Rewriter& rewriter) : rewriter_(rewriter) {}

  template <class Handle>
  Handle run(const Handle& root) {
    // A node stays on the stack until its children are done. `open` holds the heights of those.
    std::vector<Place> stack{&root};
    std::vector<std::size_t> open;
    while (!stack.empty()) {
      const Place place = stack.back();
      if (!open.empty() && open.back() == stack.size()) {
        std::visit([&](const auto* node) { finish(*node); }, place);
        open.pop_back();
        stack.pop_back();
      } else if (std::visit([&](const auto* node) { return is_done(*node); }, place)) {
        stack.pop_back();
      } else {
        open.push_back(stack.size());
        push_children(place, stack);
      }
    }
    Handle result = root;
    update(result);
    return result;
  }

 private:
  auto& results_for(const Statement&) { return statements_; }
  auto& results_for(const Expr&) { return expressions_; }

  bool is_done(const Declarator&) { return false; }
  bool is_done(const auto& handle) { return results_for(handle).contains(&handle.node()); }

  /// A declarator is a value, so it is rewritten with the node that holds it.
  void finish(const Declarator&) {}

  template <class Handle>
  void finish(const Handle& handle) {
    typename Handle::Node node = handle.node();
    bool changed = false;
    for_each_in(node, [&](auto& child) { changed |= update(child); });
    Handle result = changed ? Handle{std::move(node)} : handle;
    replace(result);
    results_for(handle).emplace(&handle.node(), std::move(result));
  }

  // These three return whether they changed their argument.

  bool update(Declarator& declarator) {
    bool changed = false;
    for_each_child(declarator, [&](auto& child) { changed |= update(child); });
    return replace(declarator) || changed;
  }

  bool update(auto& handle) {
    const auto* before = &handle.node();
    handle = results_for(handle).at(before);
    return &handle.node() != before;
  }

  bool replace(auto& node) {
    const auto& function = function_for(&node, rewriter_);
    auto replacement = function ? function(node) : std::nullopt;
    if (replacement) node = std::move(*replacement);
    return replacement.has_value();
  }

  const Rewriter& rewriter_;
  std::unordered_map<const Statement::Node*, Statement> statements_;
  std::unordered_map<const Expr::Node*, Expr> expressions_;
};

}  // namespace

void walk(const Statement& root, const Visitor& visitor) { walk_from(&root, visitor); }
void walk(const Expr& root, const Visitor& visitor) { walk_from(&root, visitor); }

Statement rewrite(const Statement& root, const Rewriter& rewriter) {
  return Rewriting{rewriter}.run(root);
}
Expr rewrite(const Expr& root, const Rewriter& rewriter) { return Rewriting{rewriter}.run(root); }

}  // namespace gemcut::coffee
