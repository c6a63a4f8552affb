// Separation of variables. Terms are counted first, so that no table is multiplied in vain.
#include <limits>

#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/separate.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

void add_term(Separated& sum, const Expr& table, const Expr& coefficient) {
  if (table.is_zero() || coefficient.is_zero()) return;
  Expr& total = find_or_add(sum, table);
  total = total + coefficient;
}

}  // namespace

std::optional<Separated> Separator::operator()(const Expr& expr) {
  // Equal tables merge, so the count before merging may be somewhat higher.
  if (count_terms(expr) > 2 * double(most_terms_)) return std::nullopt;
  Separated terms = expand(expr);
  if (terms.size() > most_terms_) return std::nullopt;
  return terms;
}

bool Separator::varies(const Expr& node) const { return intersects(node.free_indices(), indices_); }

double Separator::count_terms(const Expr& expr) {
  const auto is_open = [&](const Expr& e) {
    return varies(e) && e.op() != Op::indexed && !counts_.contains(e);
  };
  const auto count = [&](const Expr& node) -> double {
    if (!varies(node)) return 1;
    if (node.op() == Op::indexed) return is_table(node) ? 1 : never;
    if (node.operands().empty()) return never;
    const double a = counts_.at(node.operands().front());
    const double b = counts_.at(node.operands().back());
    if (node.op() == Op::add) return a + b;
    if (node.op() == Op::multiply) return a * b;
    if (node.op() == Op::negate || (node.op() == Op::divide && !varies(node.operand(1)))) return a;
    // Each level of sums is unrolled by a recursive call, so only small terms are.
    constexpr std::uint32_t largest_unrolled = 256;
    const bool unrolls = node.op() == Op::index_sum && node.tree_size() <= largest_unrolled &&
                         constant_size(extents_of(node.bound_indices()));
    return unrolls ? a * expected_volume(node.bound_indices()) : never;
  };
  for (const Expr& node : post_order({expr}, is_open)) {
    if (!counts_.contains(node)) counts_.emplace(node, count(node));
  }
  return counts_.at(expr);
}

Separated Separator::expand(const Expr& expr) {
  const auto is_open = [&](const Expr& e) {
    return varies(e) && e.op() != Op::indexed && e.op() != Op::index_sum && !done_.contains(e);
  };
  for (const Expr& node : post_order({expr}, is_open)) {
    if (!done_.contains(node)) {
      done_.emplace(node,
                    node.op() == Op::index_sum && varies(node) ? unrolled(node) : combined(node));
    }
  }
  return done_.at(expr);
}

Separated Separator::unrolled(const Expr& sum) {
  const Indices& bound = sum.bound_indices();
  Separated result;
  for (Grid grid{*constant_extents(extents_of(bound))}; !grid.done(); grid.advance()) {
    for (const auto& [table, coefficient] :
         expand(substitute(sum.operand(0), matching(bound, grid.point())))) {
      add_term(result, table, coefficient);
    }
  }
  return result;
}

Separated Separator::combined(const Expr& node) const {
  const Expr one = literal(1.0, node.dtype());
  if (!varies(node)) return {{one, node}};
  if (node.op() == Op::indexed) return {{contract_tables({node}), one}};
  Separated a = done_.at(node.operands().front());
  const Separated& b = done_.at(node.operands().back());
  if (node.op() == Op::add) {
    for (const auto& [table, coefficient] : b) add_term(a, table, coefficient);
    return a;
  }
  if (node.op() != Op::multiply) {
    for (auto& term : a) {
      term.second = node.op() == Op::negate ? -term.second : term.second / node.operand(1);
    }
    return a;
  }
  Separated product;
  for (const auto& [s, x] : a) {
    for (const auto& [t, y] : b) {
      add_term(product, s == one ? t : t == one ? s : contract_tables({s, t}), x * y);
    }
  }
  return product;
}

}  // namespace gemcut::gem
