// Orders the sums and products of each contraction, so that each runs over few indices.
//
//     sum{q}(T[q,i] * U[q,j] * a[q] + T[q,i] * V[q,j] * b[q])
// ==> sum{q}(T[q,i] * (U[q,j] * a[q] + V[q,j] * b[q]))
//
//     sum{k,l}(B[p,k] * B[q,l] * w[k,l])  ==>  sum{k}(B[p,k] * sum{l}(B[q,l] * w[k,l]))
#pragma once

#include <gemcut/gem/passes/contraction.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::gem {

/// Multiplying a table, such as a rule's weights, into another saves time but makes a new one.
enum class Tables : std::uint8_t { multiplied, left_apart };

Program order_contractions(const Program& program, Tables tables = Tables::multiplied);

/// One contraction in the order that the pass would give it.
Expr ordered(Contraction contraction, const std::optional<Index>& tile = std::nullopt,
             Tables tables = Tables::multiplied);

}  // namespace gemcut::gem
