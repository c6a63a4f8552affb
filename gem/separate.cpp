// Separation of variables.
#include <gemcut/gem/contraction.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/separate.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

class Separator {
 public:
  Separator(const Indices& indices, std::size_t most_terms)
      : indices_(indices), most_terms_(most_terms) {}

  /// Unrolls the sums in `expr` if `unroll`; a sum inside a sum is given up.
  std::optional<Separated> run(const Expr& expr, bool unroll) {
    const auto is_open = [&](const Expr& node) {
      return varies(node) && node.op() != Op::indexed && node.op() != Op::index_sum;
    };
    const Exprs nodes = post_order({expr}, is_open);
    if (!std::ranges::all_of(nodes, [&](const Expr& e) { return is_polynomial(e, unroll); })) {
      return std::nullopt;
    }
    for (const Expr& node : nodes) {
      if (done_.contains(node)) continue;
      auto terms = node.op() == Op::index_sum && varies(node) ? unrolled(node) : combined(node);
      if (!terms || terms->size() > most_terms_) return std::nullopt;
      done_.emplace(node, std::move(*terms));
    }
    return done_.at(expr);
  }

 private:
  bool varies(const Expr& node) const { return intersects(node.free_indices(), indices_); }

  bool is_polynomial(const Expr& node, bool unroll) const {
    if (!varies(node)) return true;
    if (node.op() == Op::divide) return !varies(node.operand(1));
    if (node.op() == Op::index_sum) {
      return unroll && constant_size(extents_of(node.bound_indices())) &&
             expected_volume(node.bound_indices()) <= double(most_terms_);
    }
    return node.op() == Op::add || node.op() == Op::negate || node.op() == Op::multiply ||
           (is_table(node) && includes(indices_, node.free_indices()));
  }

  static void add_term(Separated& sum, const Expr& table, const Expr& coefficient) {
    if (table.is_zero() || coefficient.is_zero()) return;
    Expr& total = entry(sum, table);
    total = total + coefficient;
  }

  std::optional<Separated> unrolled(const Expr& sum) {
    const Indices& bound = sum.bound_indices();
    Separated result;
    for (Grid grid{*constant_extents(extents_of(bound))}; !grid.done(); grid.advance()) {
      const auto terms = run(substitute(sum.operand(0), at_point(bound, grid.point())), false);
      if (!terms) return std::nullopt;
      for (const auto& [table, coefficient] : *terms) add_term(result, table, coefficient);
    }
    return result;
  }

  std::optional<Separated> combined(const Expr& node) const {
    const Expr one = literal(1.0, node.dtype());
    if (!varies(node)) return Separated{{one, node}};
    if (node.op() == Op::indexed) return Separated{{contract_tables({node}), one}};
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
    if (a.size() * b.size() > 2 * most_terms_) return std::nullopt;
    Separated product;
    for (const auto& [s, x] : a) {
      for (const auto& [t, y] : b) {
        add_term(product, s == one ? t : t == one ? s : contract_tables({s, t}), x * y);
      }
    }
    return product;
  }

  const Indices& indices_;
  std::size_t most_terms_;
  ExprMap<Separated> done_;
};

}  // namespace

std::optional<Separated> separate(const Expr& expr, const Indices& indices,
                                  std::size_t most_terms) {
  return Separator{indices, most_terms}.run(expr, true);
}

}  // namespace gemcut::gem
