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

/// Gives each index the matching number.
inline Substitution at_point(const Indices& indices, const std::vector<std::int64_t>& point) {
  Substitution substitution;
  for (std::size_t i = 0; i < indices.size(); ++i) substitution.emplace_back(indices[i], point[i]);
  return substitution;
}

}  // namespace gemcut::gem
