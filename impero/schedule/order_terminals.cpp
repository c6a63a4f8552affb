// Orders the work that some stores need, backwards from the stores.
#include <algorithm>
#include <map>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/schedule/fusion_queue.hpp>
#include <gemcut/impero/schedule/order_terminals.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;
using Kind = Terminal::Kind;

/// The store's loops. An index comes early if some of the work has it and few of the others, since
/// that work then stays inside the loop and little is stored. Otherwise they go in memory order.
Indices loops_over(const Store& store) {
  Indices loops;
  for (const Expr& subscript : store.target.operands()) {
    if (!subscript.is_scalar()) continue;
    for (const auto& term : gem::Affine{subscript}.terms) {
      loops = gem::concatenate(loops, gem::without(term.first.free_indices(), loops));
    }
  }
  loops = gem::concatenate(loops, gem::without(store.target.free_indices(), loops));
  if (loops.size() < 2) return loops;
  std::map<Index, std::size_t> fewest;
  for (const Index& index : loops) fewest[index] = loops.size();
  const auto has_several = [&](const Expr& node) {
    const bool is_load = node.op() == Op::indexed && node.operand(0).op() != Op::list_tensor;
    return !is_load && gem::within(node.free_indices(), loops).size() > 1;
  };
  for (const Expr& node : gem::post_order({store.value}, has_several)) {
    if (node.op() == Op::indexed || node.operands().empty()) continue;
    const Indices own = gem::within(node.free_indices(), loops);
    for (const Index& index : own) fewest[index] = std::min(fewest[index], own.size());
  }
  // A first axis of run-time size is a batch's, and each item is to be finished before the next.
  if (!loops.front().extent().number()) fewest[loops.front()] = 0;
  std::ranges::stable_sort(loops, {}, [&](const Index& index) { return fewest.at(index); });
  return loops;
}

/// Whether a store's value is a sum that nothing else uses, and that is not repeated in the target.
bool accumulates_directly(const Store& store, const Stager& stager) {
  return store.value.op() == Op::index_sum && stager.references(store.value) == 1 &&
         store.value.free_indices() == store.target.free_indices() &&
         stager.sources({store.target}).empty();
}

/// The last terminal of a store.
Terminal finishing(const Store& store, Stager& stager, bool accumulate_into_outputs) {
  // What the value has beyond the target is a tile.
  const Indices loops = gem::concatenate(
      gem::without(store.value.free_indices(), store.target.free_indices()), loops_over(store));
  const Expr& value = store.value;
  if (accumulate_into_outputs && accumulates_directly(store, stager)) {
    stager.release({value});
    return {Kind::return_accumulate, value, gem::concatenate(loops, value.bound_indices()),
            store.target, store.mode};
  }
  return {Kind::return_value, value, loops, store.target, store.mode};
}

/// The terminal of the same node or store that must run just before `terminal`, if any.
std::optional<Terminal> predecessor(const Terminal& terminal, const std::optional<Index>& tile) {
  const Expr& node = terminal.node;
  if (terminal.kind == Kind::noop && node.op() == Op::index_sum &&
      node.bound_indices().front() == tile) {
    return Terminal{Kind::accumulate, node, gem::concatenate(node.bound_indices(), terminal.loops)};
  }
  if (terminal.kind == Kind::noop) {
    const bool accumulates = is_reduction(node) || node.op() == Op::scatter;
    return Terminal{accumulates ? Kind::accumulate : Kind::evaluate, node,
                    gem::concatenate(terminal.loops, node.bound_indices())};
  }
  if (terminal.kind == Kind::accumulate) {
    return Terminal{Kind::initialise, node, gem::without(terminal.loops, node.bound_indices())};
  }
  if (terminal.kind == Kind::return_accumulate && terminal.mode == Store::Mode::assign) {
    return Terminal{Kind::return_value, gem::zeros({}, node.dtype()),
                    gem::without(terminal.loops, node.bound_indices()), terminal.target};
  }
  return std::nullopt;
}

}  // namespace

Exprs roots_of(const std::vector<Store>& stores) {
  Exprs roots;
  for (const Store& store : stores) roots.insert(roots.end(), {store.value, store.target});
  return roots;
}

std::vector<Terminal> order_terminals(const std::vector<Store>& stores, Stager& stager,
                                      bool accumulate_into_outputs,
                                      const std::optional<Index>& tile) {
  FusionQueue queue{tile};
  for (const Store& store : stores) queue.push(finishing(store, stager, accumulate_into_outputs));
  std::vector<Terminal> terminals;
  while (!queue.empty()) {
    const Terminal& terminal = terminals.emplace_back(queue.pop());
    for (const Expr& node : stager.release(terminal.inputs())) {
      queue.push({node.bound_indices().empty() ? Kind::evaluate : Kind::noop, node,
                  gem::within(terminal.loops, node.free_indices())});
    }
    if (auto before = predecessor(terminal, tile)) queue.push(std::move(*before));
  }
  if (!stager.empty()) throw InternalError("scheduling left a node with references");
  std::ranges::reverse(terminals);
  return terminals;
}

}  // namespace gemcut::impero
