// Capture-avoiding substitution of integer expressions for free indices.
#pragma once

#include <utility>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

using Substitution = std::vector<std::pair<Index, Expr>>;

/// Replaces the indices all at once. A bound index is renamed where it would capture.
///
///     substitute(index_sum(k, A(i, k)), {{i, k + 1}})  ==>  index_sum(k', A(k + 1, k'))
Expr substitute(const Expr& expr, const Substitution& substitution);

/// The same in several expressions, whose shared parts are rewritten once.
Exprs substitute(const Exprs& expressions, const Substitution& substitution);

/// Gives each index the matching one of `values`, which are numbers, indices or expressions.
template <class Values>
Substitution matching(const Indices& indices, const Values& values) {
  Substitution substitution;
  for (const Index& index : indices) substitution.emplace_back(index, values[substitution.size()]);
  return substitution;
}

}  // namespace gemcut::gem
