// Regroups a form that is linear in one or two sets of atoms, by a sweep backwards.
#include <algorithm>

#include <gemcut/gem/adjoint.hpp>
#include <gemcut/gem/contraction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// A node's weight in the root, in parts by the condition under which each counts.
using Weights = std::vector<std::pair<Expr, Expr>>;

constexpr std::size_t most_conditions = 8;

struct Product {
  Expr weight, left, right;
};

/// The sum of the products, with common factors taken out greedily, the most shared first.
Expr grouped(std::vector<Product> products) {
  ExprMap<std::vector<std::size_t>> uses;
  Exprs factors;
  for (std::size_t k = 0; k < products.size(); ++k) {
    for (const Expr& factor : {products[k].left, products[k].right}) {
      if (!uses.contains(factor)) factors.push_back(factor);
      uses[factor].push_back(k);
    }
  }
  std::ranges::stable_sort(factors, std::greater{},
                           [&](const Expr& e) { return uses.at(e).size(); });
  Expr total;
  for (const Expr& factor : factors) {
    Expr rest;
    for (const std::size_t k : uses.at(factor)) {
      auto& [weight, left, right] = products[k];
      rest = rest + std::exchange(weight, Expr{}) * (left == factor ? right : left);
    }
    total = total + factor * rest;
  }
  return total;
}

class Sweep {
 public:
  Sweep(const Exprs& first, const Exprs& second) : all_(second.empty() ? 1U : 3U) {
    for (const Expr& atom : first) sets_[atom] = 1;
    for (const Expr& atom : second) sets_[atom] = 2;
  }

  std::optional<Expr> run(const Expr& root) {
    const Exprs order = post_order({root});
    for (const Expr& node : order) {
      for (const Expr& operand : node.operands()) {
        if (const unsigned sets = sets_of(operand)) sets_[node] |= sets;
      }
    }
    if (sets_of(root) != all_) return std::nullopt;
    weights_[root] = {{always_, literal(1.0, root.dtype())}};
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      auto found = weights_.extract(*node);
      if (!found) continue;
      if (found.mapped().size() > most_conditions) return std::nullopt;
      for (const auto& [condition, weight] : merged(std::move(found.mapped()))) {
        if (!visit(*node, condition, weight)) return std::nullopt;
      }
    }
    Expr total;
    for (auto& [condition, products] : ends_)
      total = total + conditional(condition, grouped(std::move(products)), 0.0);
    return total;
  }

 private:
  unsigned sets_of(const Expr& node) const {
    const auto found = sets_.find(node);
    return found == sets_.end() ? 0 : found->second;
  }

  /// What lies under a node that counts anyway is finite, so a zero weight is as safe as a branch.
  Weights merged(Weights weights) const {
    if (std::ranges::count(weights, always_, &Weights::value_type::first) == 0) return weights;
    Expr total;
    for (const auto& [condition, weight] : weights)
      total = total + conditional(condition, weight, 0.0);
    return {{always_, total}};
  }

  bool pass_on(const Expr& node, const Expr& condition, const Expr& weight) {
    if (sets_of(node) != all_) return node.is_zero();
    Expr& total = entry(weights_[node], condition);
    total = total + weight;
    return true;
  }

  bool visit(const Expr& node, const Expr& condition, const Expr& weight) {
    const Expr one = literal(1.0, node.dtype());
    const Expr& a = node.operands().empty() ? node : node.operands().front();
    const Expr& b = node.operands().empty() ? node : node.operands().back();
    const Op op = node.op();
    if (op == Op::add) return pass_on(a, condition, weight) && pass_on(b, condition, weight);
    if (op == Op::negate || op == Op::cast)
      return pass_on(a, condition, op == Op::cast ? weight : -weight);
    if (op == Op::divide && sets_of(b) == 0) return pass_on(a, condition, weight / b);
    if (op == Op::multiply && sets_of(a) == 0) return pass_on(b, condition, weight * a);
    if (op == Op::multiply && sets_of(b) == 0) return pass_on(a, condition, weight * b);
    if (op == Op::conditional && sets_of(a) == 0) {
      return pass_on(node.operand(1), logical_and(condition, a), weight) &&
             pass_on(b, logical_and(condition, logical_not(a)), weight);
    }
    const bool is_outer = op == Op::multiply && (sets_of(a) ^ sets_of(b)) == 3;
    entry(ends_, condition)
        .push_back(is_outer ? Product{weight, a, b} : Product{weight, node, one});
    return true;
  }

  unsigned all_;
  Expr always_ = literal(1.0, DType::boolean);
  ExprMap<unsigned> sets_;  // A bit for each set of atoms that a node depends on.
  ExprMap<Weights> weights_;
  std::vector<std::pair<Expr, std::vector<Product>>> ends_;  // By condition.
};

}  // namespace

Expr regroup_by_adjoints(const Expr& root, const Exprs& first, const Exprs& second) {
  return Sweep{first, second}.run(root).value_or(root);
}

}  // namespace gemcut::gem
