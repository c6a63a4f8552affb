// Regroups a form that is linear in one or two sets of atoms, by a sweep backwards.
#include <algorithm>
#include <bit>
#include <queue>

#include <gemcut/gem/adjoint.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/contraction.hpp>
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

struct Ends {
  std::vector<Product> products;
  ExprMap<std::size_t> positions;  ///< By `left * right`.
};

/// Linear forms, each with the factor by which it is multiplied.
using Combination = std::vector<std::pair<Expr, Expr>>;

/// Which atoms an expression has, of one set. Past 64 they share bits, which blunts only estimates.
using Support = std::uint64_t;

/// The sum of the products, with common factors taken out greedily, by the multiplications saved.
Expr grouped(std::vector<Product> products, const std::function<Support(const Expr&)>& support) {
  ExprMap<std::vector<Product*>> uses;
  Exprs factors;
  for (Product& product : products) {
    for (const Expr& factor : {product.left, product.right}) {
      if (!uses.contains(factor)) factors.push_back(factor);
      uses[factor].push_back(&product);
    }
  }
  const auto saving = [&](const Expr& factor) {
    Support together = 0;
    int apart = 0;
    for (const Product* product : uses.at(factor)) {
      const Support other = product->weight.is_zero()
                                ? 0
                                : support(product->left == factor ? product->right : product->left);
      together |= other;
      apart += std::popcount(other);
    }
    return std::popcount(support(factor)) * (apart - std::popcount(together)) - apart;
  };
  // Savings only fall as products are taken, so one that is still right is the greatest.
  std::priority_queue<std::pair<int, int>> queue;
  for (int k = 0; k < std::ssize(factors); ++k) queue.emplace(saving(factors[k]), -k);
  Expr total;
  while (!queue.empty()) {
    const auto [promised, position] = queue.top();
    queue.pop();
    const Expr& factor = factors[-position];
    if (const int now = saving(factor); now < promised) {
      queue.emplace(now, position);
      continue;
    }
    Expr rest;
    for (Product* product : uses.at(factor)) {
      rest = rest + std::exchange(product->weight, Expr{}) *
                        (product->left == factor ? product->right : product->left);
    }
    total = total + factor * rest;
  }
  return total;
}

class Sweep {
 public:
  Sweep(const Exprs& first, const Exprs& second) : all_(second.empty() ? 1U : 3U) {
    for (std::size_t k = 0; k < first.size(); ++k) supports_[first[k]].first = Support{1} << k % 64;
    for (std::size_t k = 0; k < second.size(); ++k) {
      supports_[second[k]].second = Support{1} << k % 64;
    }
  }

  std::optional<Expr> run(const Expr& root) {
    const Exprs order = post_order({root});
    for (const Expr& node : order) {
      for (const Expr& operand : node.operands()) {
        if (sets_of(operand) == 0) continue;
        const auto [in_first, in_second] = supports_.at(operand);
        supports_[node].first |= in_first;
        supports_[node].second |= in_second;
      }
      if (sets_of(node) != 0 && sets_of(node) != all_) linear_.emplace(node, shortened(node));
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
    const auto support = [&](const Expr& form) {
      return sets_of(form) == 0 ? 1 : supports_.at(form).first | supports_.at(form).second;
    };
    Expr total;
    for (auto& [condition, ends] : ends_) {
      total = total + conditional(condition, grouped(std::move(ends.products), support), 0.0);
    }
    return total;
  }

 private:
  /// A bit for each set of atoms that a node depends on.
  unsigned sets_of(const Expr& node) const {
    const auto found = supports_.find(node);
    if (found == supports_.end()) return 0;
    return (found->second.first != 0 ? 1U : 0U) | (found->second.second != 0 ? 2U : 0U);
  }

  /// Writes a linear node as one or two multiples of longer forms, or else as such a form itself.
  /// A chain of scalar functions then costs a few scalars a step, not a coefficient for each atom.
  Combination shortened(const Expr& node) {
    const Expr one = literal(1.0, node.dtype());
    const Op op = node.op();
    if (node.operands().empty()) return {{node, one}};
    const Expr &a = node.operands().front(), &b = node.operands().back();
    Combination terms;
    if (op == Op::add && sets_of(a) != 0 && sets_of(b) != 0) {
      terms = linear_.at(a);
      for (const auto& [form, factor] : linear_.at(b)) {
        Expr& total = find_or_add(terms, form);
        total = total + factor;
      }
    } else if (op == Op::negate || (op == Op::multiply && sets_of(a) * sets_of(b) == 0) ||
               (op == Op::divide && sets_of(b) == 0)) {
      terms = linear_.at(sets_of(a) != 0 ? a : b);
      for (auto& [form, factor] : terms) {
        factor = rebuild(node, op == Op::negate  ? Exprs{factor}
                               : sets_of(a) != 0 ? Exprs{factor, b}
                                                 : Exprs{a, factor});
      }
    }
    constexpr std::size_t most_terms = 2;
    if (!terms.empty() && terms.size() <= most_terms) return terms;
    Exprs operands = node.operands();
    for (Expr& operand : operands) {
      operand = sets_of(operand) == 0 ? operand : to_expr(linear_.at(operand));
    }
    const Expr form = terms.empty() ? rebuild(node, operands) : to_expr(terms);
    if (form.is_zero()) return {};
    supports_.emplace(form, supports_.at(node));
    return {{form, one}};
  }

  static Expr to_expr(const Combination& terms) {
    Expr total;
    for (const auto& [form, factor] : terms) total = total + factor * form;
    return total;
  }

  void add_end(const Expr& condition, const Expr& weight, const Expr& left, const Expr& right) {
    Ends& ends = find_or_add(ends_, condition);
    const auto [position, is_new] = ends.positions.emplace(left * right, ends.products.size());
    if (is_new) ends.products.push_back({Expr{}, left, right});
    ends.products[position->second].weight = ends.products[position->second].weight + weight;
  }

  /// What lies under a node that counts anyway is finite, so a zero weight is as safe as a branch.
  Weights merged(Weights weights) const {
    if (!std::ranges::contains(weights, always_, &Weights::value_type::first)) return weights;
    Expr total;
    for (const auto& [condition, weight] : weights) {
      total = total + conditional(condition, weight, 0.0);
    }
    return {{always_, total}};
  }

  bool pass_on(const Expr& node, const Expr& condition, const Expr& weight) {
    if (sets_of(node) != all_) return node.is_zero();
    Expr& total = find_or_add(weights_[node], condition);
    total = total + weight;
    return true;
  }

  bool visit(const Expr& node, const Expr& condition, const Expr& weight) {
    const Expr one = literal(1.0, node.dtype());
    const Expr& a = node.operands().empty() ? node : node.operands().front();
    const Expr& b = node.operands().empty() ? node : node.operands().back();
    const Op op = node.op();
    if (op == Op::add) return pass_on(a, condition, weight) && pass_on(b, condition, weight);
    if (op == Op::negate || op == Op::cast) {
      return pass_on(a, condition, op == Op::cast ? weight : -weight);
    }
    if (op == Op::divide && sets_of(b) == 0) return pass_on(a, condition, weight / b);
    if (op == Op::multiply && sets_of(a) == 0) return pass_on(b, condition, weight * a);
    if (op == Op::multiply && sets_of(b) == 0) return pass_on(a, condition, weight * b);
    if (op == Op::conditional && sets_of(a) == 0) {
      return pass_on(node.operand(1), logical_and(condition, a), weight) &&
             pass_on(b, logical_and(condition, logical_not(a)), weight);
    }
    if (op != Op::multiply || (sets_of(a) ^ sets_of(b)) != 3) {
      add_end(condition, weight, node, one);
      return true;
    }
    for (const auto& [left, x] : linear_.at(a)) {
      for (const auto& [right, y] : linear_.at(b)) add_end(condition, weight * x * y, left, right);
    }
    return true;
  }

  unsigned all_;
  Expr always_ = literal(1.0, DType::boolean);
  ExprMap<std::pair<Support, Support>> supports_;
  ExprMap<Weights> weights_;
  ExprMap<Combination> linear_;
  std::vector<std::pair<Expr, Ends>> ends_;  // By condition.
};

}  // namespace

Expr regroup_by_adjoints(const Expr& root, const Exprs& first, const Exprs& second) {
  return Sweep{first, second}.run(root).value_or(root);
}

}  // namespace gemcut::gem
