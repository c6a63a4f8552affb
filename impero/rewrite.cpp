// Rewrites of all the expressions in a block.
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::impero {

void rewrite_in(Block& block, const gem::Rule& rule) {
  for (Statement& statement : block) {
    if (auto* store = std::get_if<Store>(&statement)) {
      const Exprs parts = gem::rewrite({store->target, store->value}, rule);
      store->target = parts[0];
      store->value = parts[1];
    } else if (auto* hint = std::get_if<Prefetch>(&statement)) {
      hint->entry = gem::rewrite({hint->entry}, rule)[0];
    } else if (auto* loop = std::get_if<Loop>(&statement)) {
      rewrite_in(loop->body, rule);
      const Index old = loop->index;
      const Expr extent = gem::rewrite({old.extent()}, rule)[0];
      if (extent == old.extent()) continue;
      loop->index = Index::ragged(extent, old.name());
      substitute_in(loop->body, old, loop->index);
    }
  }
}

void substitute_in(Block& block, const Index& index, const Expr& value) {
  rewrite_in(block,
             [&, old = Expr{index}](const Expr& node) { return node == old ? value : node; });
}

Expansion expansion_of(const Expr& array, const Indices& before, const Indices& after) {
  gem::Shape shape = array.shape();
  for (const Index& index : after) shape.push_back(index.extent());
  const gem::Shape first = gem::extents_of(before);
  shape.insert(shape.begin(), first.begin(), first.end());
  return {reshaped(array, shape), {before.begin(), before.end()}, {after.begin(), after.end()}};
}

void expand_in(Block& block, const gem::ExprMap<Expansion>& expansions) {
  if (expansions.empty()) return;
  rewrite_in(block, [&](const Expr& node) {
    const auto found = is_access(node) ? expansions.find(gem::array_of(node)) : expansions.end();
    if (found == expansions.end()) return node;
    const auto& [array, before, after] = found->second;
    return redirect(node, array, before, after);
  });
}

}  // namespace gemcut::impero
