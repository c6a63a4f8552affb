// Keeps loads under the conditions that make them safe.
#include <algorithm>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
#include <gemcut/impero/schedule/guard_loads.hpp>

namespace gemcut::impero {
namespace {

using gem::Op;

/// A node that is needed only where all of `conditions` hold.
struct Use {
  bool operator==(const Use&) const = default;
  Expr node;
  Exprs conditions;
};

struct UseHash {
  std::size_t operator()(const Use& use) const {
    std::uint64_t hash = gem::ExprHash{}(use.node);
    for (const Expr& condition : use.conditions) hash = gem::mix(hash, gem::ExprHash{}(condition));
    return hash;
  }
};

/// Only a comparison of integers can show that a subscript is in bounds.
bool compares_integers(const Expr& condition) {
  const auto is_logic = [](const Expr& node) { return node.dtype() == gem::DType::boolean; };
  return std::ranges::any_of(gem::post_order({condition}, is_logic),
                             [](const Expr& node) { return is_integer(node.dtype()); });
}

class Guard {
 public:
  /// `node` as it is needed by something that runs in `loops`, under `conditions`.
  Use use_of(const Expr& node, const Indices& loops, Exprs conditions) {
    // Every entry of an intermediate is computed, whatever uses it.
    if (!is_risky(node) || (node.op() == Op::intermediate && node.free_indices().empty())) {
      return {node, {}};
    }
    for (const Index& index : gem::without(loops, node.free_indices())) {
      assume(conditions, Expr{0} < index.extent());
    }
    return {node, std::move(conditions)};
  }

  Exprs run(const std::vector<Use>& roots) {
    gem::walk<UseHash>(
        roots, [&](const Use& use) { return inputs(use); },
        [&](const Use& use) { done_.emplace(use, finish(use)); });
    Exprs result;
    for (const Use& root : roots) result.push_back(done_.at(root));
    return result;
  }

 private:
  static void assume(Exprs& conditions, const Expr& condition) {
    if (!std::ranges::contains(conditions, condition) && compares_integers(condition)) {
      conditions.push_back(condition);
    }
  }

  /// Whether there is a load under `root` that may be out of bounds.
  bool is_risky(const Expr& root) {
    if (const auto known = risky_.find(root); known != risky_.end()) return known->second;
    for (const Expr& node : gem::post_order({root}, [&](auto& e) { return !risky_.contains(e); })) {
      if (risky_.contains(node)) continue;
      risky_[node] = gem::may_be_out_of_bounds(node) ||
                     std::ranges::any_of(node.operands(), [&](auto& e) { return risky_.at(e); });
    }
    return risky_.at(root);
  }

  /// The node, with new bound indices if its own would capture those of a condition.
  Expr hygienic(const Use& use) {
    const Expr& node = use.node;
    const auto captures = [&](auto& c) {
      return gem::intersects(c.free_indices(), node.bound_indices());
    };
    if (node.op() == Op::index || std::ranges::none_of(use.conditions, captures)) return node;
    if (const auto known = renamed_.find(use); known != renamed_.end()) return known->second;
    const Indices fresh = gem::indices_for(gem::extents_of(node.bound_indices()));
    const gem::Substitution renaming = gem::matching(node.bound_indices(), fresh);
    return renamed_[use] = gem::rebind(node, fresh, gem::substitute(node.operands(), renaming));
  }

  /// The node's operands, followed for a load that needs a guard by its conditions.
  std::vector<Use> inputs(const Use& use) {
    std::vector<Use> uses;
    if (!is_risky(use.node)) return uses;
    constexpr std::size_t most_uses_per_node = 64;
    if (done_.size() > most_uses_per_node * risky_.size()) {
      throw UnsupportedError(
          "a load that may be out of bounds is under too many different conditions");
    }
    const Expr node = hygienic(use);
    const Indices loops = gem::concatenate(node.free_indices(), node.bound_indices());
    for (const Expr& operand : node.operands()) {
      Exprs conditions = use.conditions;
      if (node.op() == Op::conditional && !uses.empty()) {
        assume(conditions, uses.size() == 1 ? node.operand(0) : gem::logical_not(node.operand(0)));
      }
      uses.push_back(use_of(operand, loops, std::move(conditions)));
    }
    if (!gem::may_be_out_of_bounds(node)) return uses;
    for (auto c = use.conditions.begin(); c != use.conditions.end(); ++c) {
      uses.push_back(use_of(*c, {}, Exprs(use.conditions.begin(), c)));
    }
    return uses;
  }

  Expr finish(const Use& use) {
    if (!is_risky(use.node)) return use.node;
    const Expr node = hygienic(use);
    Exprs operands;
    Expr guard = gem::literal(1.0, gem::DType::boolean);
    for (const Use& input : inputs(use)) {
      if (operands.size() < node.operands().size()) {
        operands.push_back(done_.at(input));
      } else {
        guard = gem::logical_and(guard, done_.at(input));
      }
    }
    const Expr result = gem::rebuild(node, operands);
    return guard.is_filled_with(1) ? result
                                   : gem::conditional(guard, result, gem::zeros({}, node.dtype()));
  }

  gem::ExprMap<bool> risky_;
  std::unordered_map<Use, Expr, UseHash> renamed_;
  std::unordered_map<Use, Expr, UseHash> done_;
};

void drop_loop_guards(Block& block, const gem::ExprMap<Expr>& known) {
  for (Statement& statement : block) {
    if (auto* loop = std::get_if<Loop>(&statement)) {
      gem::ExprMap<Expr> inside = known;
      if (const Expr& extent = loop->index.extent(); !extent.number()) {
        inside.emplace(Expr{0} < extent, gem::literal(1.0, gem::DType::boolean));
      }
      drop_loop_guards(loop->body, inside);
    } else if (auto* store = std::get_if<Store>(&statement); store != nullptr && !known.empty()) {
      const Exprs parts = gem::replace({store->target, store->value}, known);
      *store = {parts[0], parts[1], store->mode};
    }
  }
}

}  // namespace

void drop_loop_guards(Block& block) { drop_loop_guards(block, {}); }

std::vector<Store> guard_loads(std::vector<Store> stores) {
  Guard guard;
  std::vector<Use> roots;
  for (const Store& store : stores) {
    roots.push_back(guard.use_of(store.value, store.target.free_indices(), {}));
    roots.push_back(guard.use_of(store.target, {}, {}));
  }
  const Exprs guarded = guard.run(roots);
  for (std::size_t i = 0; i < stores.size(); ++i) {
    stores[i].value = guarded[2 * i];
    stores[i].target = guarded[2 * i + 1];
  }
  return stores;
}

}  // namespace gemcut::impero
