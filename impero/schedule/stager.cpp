// The stager: holds a node back until all that use it have been scheduled.
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/schedule/stager.hpp>

namespace gemcut::impero {

using gem::Expr;
using gem::Exprs;
using gem::Op;

Stager::Stager(const Exprs& roots) {
  // Nested guards repeat their conditions, and the bounds proof sees only one level into those
  // that are staged.
  constexpr int largest_written_out = 512;
  const auto count = [&](const Exprs& expressions) {
    for (const Expr& source : sources(expressions)) {
      Count& references = references_.at(source);
      references.left = ++references.total;
      ++outstanding_;
    }
  };
  gem::ExprMap<int> written_size;
  for (const Expr& node : gem::post_order(roots)) {
    int size = 1;
    for (const Expr& operand : node.operands()) {
      size += is_computed(operand) ? 1 : written_size.at(operand);
    }
    const bool is_light = node.op() == Op::indexed ||
                          (node.is_scalar() && !is_real(node.dtype()) && !is_reduction(node));
    if (node.op() != Op::external && (node.operands().empty() || node.op() == Op::result ||
                                      (is_light && size <= largest_written_out))) {
      written_size.emplace(node, size);
    } else {
      count(node.operands());
      references_.emplace(node, Count{});
    }
  }
  count(roots);
}

Exprs Stager::sources(const Exprs& expressions) const {
  Exprs found;
  for (Exprs stack(expressions.rbegin(), expressions.rend()); !stack.empty();) {
    const Expr node = std::move(stack.back());
    stack.pop_back();
    if (is_computed(node)) {
      found.push_back(node);
    } else {
      stack.insert(stack.end(), node.operands().rbegin(), node.operands().rend());
    }
  }
  return found;
}

Exprs Stager::release(const Exprs& expressions) {
  Exprs released;
  for (const Expr& source : sources(expressions)) {
    int& left = references_.at(source).left;
    if (left == 0) throw InternalError("a node was released more often than it is used");
    --outstanding_;
    if (--left == 0) released.push_back(source);
  }
  return released;
}

}  // namespace gemcut::impero
