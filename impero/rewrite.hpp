// Rewrites of all the expressions in a block, the extents of its loops included.
#pragma once

#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/loop_tree.hpp>

namespace gemcut::impero {

/// Rewrites every expression. A loop whose extent changes gets a new index.
void rewrite_in(Block& block, const gem::Rule& rule);
void substitute_in(Block& block, const Index& index, const Expr& value);

/// New axes of an array, and their subscripts.
struct Expansion {
  Expr array;
  Exprs before{};
  Exprs after{};
};

/// A temporary with an entry for each value of the indices.
Expansion expansion_of(const Expr& array, const Indices& before, const Indices& after = {});

/// Redirects the accesses to each key. It leaves the allocations as they are.
void expand_in(Block& block, const gem::ExprMap<Expansion>& expansions);

}  // namespace gemcut::impero
