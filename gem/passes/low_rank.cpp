// Shortens a sum between two tables whose columns span few dimensions.
#include <map>
#include <set>

#include <gemcut/gem/column_space.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/low_rank.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// A table in the basis of one of the spaces found so far.
struct Compressed {
  std::size_t space;
  Exprs axes;  ///< Of its columns.
  std::vector<double> coordinates;
};

/// A term's two wide tables, its tables of the summed index alone, and its other factors.
struct Term {
  Monomial original, wide, weights, rest;
};

using Spaces = std::pair<std::size_t, std::size_t>;

/// The products of two spaces' functions, as the sum over any inner index of two tables.
struct Products {
  Expr at_points;
  Expr expansion;
};

class Compressor {
 public:
  explicit Compressor(const CostModel& model) : model_(model) {}

  Expr operator()(const Expr& node) {
    auto contraction = contraction_of(node);
    if (!contraction || contraction->summed.size() > 1 || node.free_indices().size() < 2) {
      return node;
    }
    const Index& q = contraction->summed.front();
    std::vector<std::pair<Spaces, std::vector<Term>>> groups;
    std::erase_if(contraction->terms, [&](const Monomial& monomial) {
      const auto term = split(monomial, q);
      if (term) {
        find_or_add(groups,
                    {compressed(term->wide[0], q).space, compressed(term->wide[1], q).space})
            .push_back(*term);
      }
      return term.has_value();
    });
    Exprs results;
    for (const auto& [spaces, terms] : groups) {
      if (const auto shorter = if_cheaper(spaces, terms, q)) {
        results.push_back(*shorter);
      } else {
        for (const Term& term : terms) contraction->terms.push_back(term.original);
      }
    }
    return results.empty() ? node : sum_of(results) + to_expr(*contraction);
  }

 private:
  static std::optional<Term> split(const Monomial& monomial, const Index& q) {
    Term term{monomial, {}, {}, monomial};
    const auto is_along = [&](const Expr& e) { return e.depends_on(q) && is_table(e); };
    term.wide =
        extract(term.rest, [&](auto& e) { return e.free_indices().size() == 2 && is_along(e); });
    term.weights =
        extract(term.rest, [&](auto& e) { return is_along(e) && axes_of({e}).size() == 1; });
    const Indices sides = without(free_indices_of(term.wide), {q});
    if (term.wide.size() != 2 || sides.size() != 2 ||
        intersects(free_indices_of(term.rest), sides)) {
      return std::nullopt;
    }
    if (!term.wide[0].depends_on(sides[0])) std::swap(term.wide[0], term.wide[1]);
    return term;
  }

  const Compressed& compressed(const Expr& table, const Index& q) {
    auto& known = tables_[q];
    if (const auto found = known.find(table); found != known.end()) return found->second;
    Exprs axes = with_last(axes_of({table}), {q});
    std::rotate(axes.begin(), axes.end() - 1, axes.end());
    const std::vector<double> matrix = tabulate(table, axes);
    axes.erase(axes.begin());
    ColumnSpace own{matrix, static_cast<std::size_t>(*q.extent().as_integer()), table.dtype()};
    for (std::size_t k = 0; k < spaces_.size(); ++k) {
      if (spaces_[k].second.rank() != own.rank() || spaces_[k].first != q) continue;
      if (auto coordinates = spaces_[k].second.coordinates(matrix)) {
        return known[table] = {k, axes, std::move(*coordinates)};
      }
    }
    auto coordinates = own.coordinates(matrix).value_or(std::vector<double>{});
    spaces_.emplace_back(q, std::move(own));
    return known[table] = {spaces_.size() - 1, axes, std::move(coordinates)};
  }

  /// One for each use and extent, so that the loops of different sums can fuse.
  const Index& index(const std::string& name, std::size_t extent) {
    return indices_.try_emplace({name, extent}, extent, name).first->second;
  }

  /// The products may have a low rank too, as those of polynomials do.
  Products products_of(const std::vector<double>& matrix, const Index& q, const Index& mn,
                       DType dtype) {
    Products whole{make_table({q, mn}, matrix, dtype), literal(1.0, dtype)};
    if (expected_extent(mn) <= 2 * model_.lanes(dtype)) return whole;
    const ColumnSpace space{matrix, static_cast<std::size_t>(expected_extent(q)), dtype};
    const auto coordinates = space.coordinates(matrix);
    const Index& r = index("r", space.rank());
    const double staged = expected_extent(q) * model_.sweep({r}, dtype) +
                          expected_extent(r) * model_.sweep({mn}, dtype);
    if (!coordinates || staged >= expected_extent(q) * model_.sweep({mn}, dtype)) return whole;
    return {make_table({q, r}, space.basis(), dtype), make_table({r, mn}, *coordinates, dtype)};
  }

  std::optional<Expr> if_cheaper(const Spaces& spaces, const std::vector<Term>& terms,
                                 const Index& q) {
    const ColumnSpace &left = spaces_[spaces.first].second, &right = spaces_[spaces.second].second;
    const DType dtype = terms.front().wide.front().dtype();
    const double count = double(left.rank() * right.rank());
    const double bytes =
        in_use_.contains(spaces) ? 0 : count * expected_extent(q) * double(size_of(dtype));
    if (double(std::max(left.rank(), right.rank())) >= expected_extent(q) ||
        bytes_in_use_ + bytes > double(model_.level2_bytes)) {
      return std::nullopt;
    }

    const Index &m = index("m", left.rank()), &n = index("n", right.rank()),
                &mn = index("mn", left.rank() * right.rank());
    Products& products = find_or_add(products_, spaces);
    if (products.at_points.is_zero()) {
      const Expr outer = contract_tables(
          {make_table({q, m}, left.basis(), dtype), make_table({q, n}, right.basis(), dtype)});
      products = products_of(tabulate(outer, {q, m, n}), q, mn, dtype);
    }
    Contraction before{{q}, {}, dtype};
    Contraction after{{m, n}, {}, dtype};
    ExprSet given;
    for (const auto& [original, wide, weights, rest] : terms) {
      Monomial& term = after.terms.emplace_back();
      for (const Index& row : {m, n}) {
        const Compressed& table = compressed(wide[term.size()], q);
        if (table.coordinates.empty()) return std::nullopt;
        Exprs axes = table.axes;
        axes.insert(axes.begin(), row);
        term.push_back(make_table(axes, table.coordinates, dtype));
      }
      Monomial tables = weights;
      tables.push_back(products.at_points);
      const Expr coefficient = product_of(rest, dtype);
      const Expr integrals = index_sum(q, contract_tables(tables) * coefficient);
      const Expr moments =
          component_tensor({mn}, index_sum(without(products.expansion.free_indices(), {mn}),
                                           products.expansion * integrals));
      term.push_back(moments(m * n.extent() + n));
      before.terms.push_back(original);
      given.insert(rest.begin(), rest.end());
    }
    // Its stages are shorter loops, which run below the peak.
    constexpr double overhead = 1.15;
    if (overhead * model_.cost(ordered(after), given) >= model_.cost(ordered(before), given)) {
      return std::nullopt;
    }
    in_use_.insert(spaces);
    bytes_in_use_ += bytes;
    return to_expr(after);
  }

  CostModel model_;
  std::vector<std::pair<Index, ColumnSpace>> spaces_;
  std::map<Index, ExprMap<Compressed>> tables_;
  std::vector<std::pair<Spaces, Products>> products_;
  std::set<Spaces> in_use_;
  double bytes_in_use_ = 0;  ///< Of their products at the points.
  std::map<std::pair<std::string, std::size_t>, Index> indices_;
};

}  // namespace

Program compress_low_rank(const Program& program, const CostModel& model) {
  return with_roots(program, rewrite(roots_of(program), Compressor{model}));
}

}  // namespace gemcut::gem
