// Visiting and rewriting a tree of any depth.
#pragma once

#include <functional>
#include <optional>

#include <gemcut/coffee/statement.hpp>

namespace gemcut::coffee {

/// Each function may be left out. It returns whether to go on into the node's children.
struct Visitor {
  std::function<bool(const Statement&)> statement{};
  std::function<bool(const Declarator&)> declarator{};
  std::function<bool(const Expr&)> expression{};
};

/// Parents first and left to right. A node that is shared is visited wherever it stands.
void walk(const Statement& root, const Visitor& visitor);
void walk(const Expr& root, const Visitor& visitor);

/// Each function may be left out. It returns the node's replacement, or nothing to keep it.
struct Rewriter {
  std::function<std::optional<Statement>(const Statement&)> statement{};
  std::function<std::optional<Declarator>(const Declarator&)> declarator{};
  std::function<std::optional<Expr>(const Expr&)> expression{};
};

/// Children first, so a function sees a node whose children are rewritten. A replacement is not
/// rewritten again. A shared node is rewritten once, and what does not change stays shared.
Statement rewrite(const Statement& root, const Rewriter& rewriter);
Expr rewrite(const Expr& root, const Rewriter& rewriter);

/// The same for a node as it is built, which could be taken for either an Expr or a Statement.
template <std::derived_from<ExpressionTag> T>
void walk(const T& root, const Visitor& visitor) {
  walk(Expr{root}, visitor);
}
template <std::derived_from<ExpressionTag> T>
Expr rewrite(const T& root, const Rewriter& rewriter) {
  return rewrite(Expr{root}, rewriter);
}

}  // namespace gemcut::coffee
