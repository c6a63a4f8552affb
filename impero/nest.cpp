// Perfect nests of the loops that a device runs at the same time, and edits of whole blocks.
#include <algorithm>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/nest.hpp>

namespace gemcut::impero {
namespace {

/// A test, or a tile that may be cut short, is taken to run in full.
double expected_runs(const Index& index) {
  const Expr& extent = index.extent();
  if (extent.op() != gem::Op::conditional) return gem::expected_extent(index);
  const std::int64_t most = std::max(extent.operand(1).as_integer().value_or(0),
                                     extent.operand(2).as_integer().value_or(0));
  return most > 0 ? double(most) : gem::expected_extent(index);
}

}  // namespace

Indices indices_of(const Loop& nest) {
  Indices indices{nest.index};
  for (const Loop *loop = &nest, *last = &innermost(nest); loop != last;) {
    loop = &std::get<Loop>(loop->body.front());
    indices.push_back(loop->index);
  }
  return indices;
}

Loop nest_of(const Indices& indices, Block body, Loop::Role role) {
  if (indices.empty()) return {Index{1, "once"}, std::move(body), role};
  for (std::size_t k = indices.size() - 1; k > 0; --k) {
    Loop loop{indices[k], std::exchange(body, {}), role};
    body.emplace_back(std::move(loop));
  }
  return {indices.front(), std::move(body), role};
}

Expr volume_of(const Indices& indices) {
  Expr volume = 1;
  for (const Index& index : indices) volume = volume * gem::clamped_extent(index.extent());
  return volume;
}

double weight_of(const Block& block) {
  double weight = 0;
  for (const Statement& statement : block) {
    if (const auto* store = std::get_if<Store>(&statement)) weight += 1 + operations_of(*store);
    if (const auto* loop = std::get_if<Loop>(&statement)) {
      weight += expected_runs(loop->index) * weight_of(loop->body);
    }
  }
  return weight;
}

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
