// The one traversal and the one rewrite. Neither recurses, and both visit a shared node once.
#pragma once

#include <functional>
#include <unordered_set>
#include <utility>
#include <vector>

#include <gemcut/gem/expr.hpp>
#include <gemcut/gem/scratch.hpp>

namespace gemcut::gem {

/// Calls `visit(key)` once for each key reachable from `roots`, after it has for all of
/// `inputs(key)`. A key is a node, or a node with the context in which it is reached.
template <class Hash, class Key, class Inputs, class Visit>
void walk(const std::vector<Key>& roots, Inputs inputs, Visit visit) {
  Scratch scratch;
  std::pmr::unordered_set<Key, Hash> seen{61, &scratch};
  std::pmr::vector<std::pair<Key, bool>> stack{&scratch};  // With whether its inputs are pushed.
  const auto push = [&](const std::vector<Key>& keys) {
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) stack.emplace_back(*key, false);
  };
  for (push(roots); !stack.empty();) {
    auto& [key, expanded] = stack.back();
    if (expanded) {
      visit(std::move(key));
      stack.pop_back();
    } else if (const auto [kept, is_new] = seen.insert(key); is_new) {
      expanded = true;
      push(inputs(*kept));
    } else {
      stack.pop_back();
    }
  }
}

/// Says whether to look inside a node. An empty one looks inside all.
using Descend = std::function<bool(const Expr&)>;

/// The nodes under `roots`, each after its operands.
Exprs post_order(const Exprs& roots, const Descend& descend = {});

/// A node like `node` with other operands, through the folding constructors.
Expr rebuild(const Expr& node, const Exprs& operands);

/// The same for a node that binds indices, with other indices too.
Expr rebind(const Expr& node, const Indices& indices, const Exprs& operands);

/// Maps a node, already rebuilt from its rewritten operands, to its replacement.
using Rule = std::function<Expr(const Expr&)>;

/// Rewrites a graph from the leaves up. Replacements are not rewritten again.
Exprs rewrite(const Exprs& roots, const Rule& rule, const Descend& descend = {});

/// Replaces whole subexpressions. It takes no notice of binders: for indices, see `substitute`.
Exprs replace(const Exprs& roots, const ExprMap<Expr>& replacements);

/// The variables under `roots`, then the sizes that occur only in extents.
Exprs variables_in(const Exprs& roots);

}  // namespace gemcut::gem
