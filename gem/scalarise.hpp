// Writes small tensor algebra out in scalars.
#pragma once

#include <functional>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// The most entries, over its shape and free indices, that a node may have here.
constexpr std::int64_t max_scalarised_entries = std::int64_t{1} << 20;

/// The entries of `expr` in row-major order, with every index unrolled. `leaf(variable, position)`
/// supplies each entry of each variable.
///
///     index_sum(k, a(k) * b(k))  ==>  a(0) * b(0) + a(1) * b(1)
Exprs scalarise(const Expr& expr, const std::function<Expr(const Expr&, std::size_t)>& leaf);

}  // namespace gemcut::gem
