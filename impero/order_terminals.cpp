// Orders the work that some stores need, backwards from the stores.
#include <algorithm>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/fusion_queue.hpp>
#include <gemcut/impero/order_terminals.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;
using Kind = Terminal::Kind;

/// The target's indices from the slowest to the fastest in memory.
Indices loops_over(const Expr& target) {
  Indices loops;
  if (target.op() != Op::indexed) return loops;
  for (const Expr& subscript : gem::subscripts_of(target)) {
    for (const auto& term : gem::Affine{subscript}.terms) {
      loops = gem::concatenate(loops, gem::without(term.first.free_indices(), loops));
    }
  }
  return gem::concatenate(loops, gem::without(target.free_indices(), loops));
}

/// Whether a store's value is a sum that nothing else uses, and that is not repeated in the target.
bool accumulates_directly(const Store& store, const Stager& stager) {
  return store.value.op() == Op::index_sum && stager.references(store.value) == 1 &&
         store.value.free_indices() == store.target.free_indices() &&
         stager.sources({store.target}).empty();
}

/// The last terminal of a store.
Terminal finishing(const Store& store, Stager& stager, bool accumulate_into_outputs) {
  const Indices loops = loops_over(store.target);
  const Expr& value = store.value;
  if (accumulate_into_outputs && accumulates_directly(store, stager)) {
    stager.release({value});
    return {Kind::return_accumulate, value, gem::concatenate(loops, value.bound_indices()),
            store.target, store.mode};
  }
  return {Kind::return_value, value, loops, store.target, store.mode};
}

/// The terminal of the same node or store that must run just before `terminal`, if any.
std::optional<Terminal> predecessor(const Terminal& terminal) {
  const Expr& node = terminal.node;
  if (terminal.kind == Kind::noop) {
    return Terminal{node.op() == Op::index_sum ? Kind::accumulate : Kind::evaluate, node,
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
                                      bool accumulate_into_outputs) {
  FusionQueue queue;
  for (const Store& store : stores) queue.push(finishing(store, stager, accumulate_into_outputs));
  std::vector<Terminal> terminals;
  while (!queue.empty()) {
    const Terminal& terminal = terminals.emplace_back(queue.pop());
    for (const Expr& node : stager.release(terminal.inputs())) {
      queue.push({node.bound_indices().empty() ? Kind::evaluate : Kind::noop, node,
                  gem::within(terminal.loops, node.free_indices())});
    }
    if (auto before = predecessor(terminal)) queue.push(std::move(*before));
  }
  if (!stager.empty()) throw InternalError("scheduling left a node with references");
  std::ranges::reverse(terminals);
  return terminals;
}

}  // namespace gemcut::impero
