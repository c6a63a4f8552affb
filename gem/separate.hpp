// Separation of variables: splits what is known at compile time from what is not.
#pragma once

#include <optional>
#include <utility>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// A sum of products of a table and a coefficient, no two with the same table.
using Separated = std::vector<std::pair<Expr, Expr>>;

/// Writes `expr` with only tables depending on `indices`, if it is a polynomial in such tables of
/// at most `most_terms` terms.
///
///     a * sum{k < 2}(T[q,k] * w[k])  ==>  {(T[q,0], a * w[0]), (T[q,1], a * w[1])}
std::optional<Separated> separate(const Expr& expr, const Indices& indices, std::size_t most_terms);

}  // namespace gemcut::gem
