// Does a sum at compile time where only tables depend on its index, if that is cheaper to run.
#include <map>
#include <set>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/preevaluate.hpp>
#include <gemcut/gem/passes/separate.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

constexpr std::size_t most_terms_per_monomial = 64;
constexpr std::size_t most_unrolled_terms = 12;

/// A monomial as `tables` times a sum of (table over the summed indices) * coefficient.
struct Candidate {
  Monomial original;
  Monomial tables;
  Separated rest;
};

bool is_gapless(const Expr& target) {
  const auto range = range_of(flat_offset(target));
  return range && double(range->high - range->low + 1) == expected_volume(target.free_indices());
}

class Preevaluator {
 public:
  Preevaluator(const Program& program, const CostModel& model) : model_(model) {
    for (const Output& output : program.outputs) {
      for (const Contribution& contribution : output.contributions) {
        if (is_gapless(contribution.target)) gapless_.insert(contribution.target.free_indices());
      }
    }
  }

  Expr operator()(const Expr& node) {
    auto contraction = contraction_of(node);
    if (!contraction) return node;
    std::vector<Candidate> candidates = take_candidates(*contraction);
    if (candidates.empty()) return node;

    // The terms with the fewest coefficients gain most, so some of the first ones are the best set.
    std::ranges::stable_sort(candidates, {}, [](const Candidate& c) { return c.rest.size(); });
    std::size_t best = 0;
    double least = cost(*contraction, candidates, 0);
    for (std::size_t count = 1; count <= candidates.size(); ++count) {
      if (count < candidates.size() &&
          candidates[count].rest.size() == candidates[count - 1].rest.size()) {
        continue;
      }
      if (const double estimate = cost(*contraction, candidates, count); estimate < least) {
        least = estimate;
        best = count;
      }
    }
    if (best == 0) return node;
    const Expr rest = to_expr(remainder(*contraction, candidates, best));
    candidates.resize(best);
    return evaluated(candidates, *contraction) + rest;
  }

 private:
  std::vector<Candidate> take_candidates(Contraction& contraction) {
    std::vector<Candidate> candidates;
    Separator& separate =
        separators_.try_emplace(contraction.summed, contraction.summed, most_terms_per_monomial)
            .first->second;
    std::erase_if(contraction.terms, [&](const Monomial& term) {
      Monomial others = term;
      Monomial tables =
          extract(others, [](const Expr& e) { return !e.free_indices().empty() && is_table(e); });
      const Indices axes = without(free_indices_of(tables), contraction.summed);
      if (tables.empty() || intersects(free_indices_of(others), axes)) return false;
      auto rest = separate(product_of(others, contraction.dtype));
      if (rest) candidates.push_back({term, std::move(tables), std::move(*rest)});
      return rest.has_value();
    });
    return candidates;
  }

  static Contraction remainder(Contraction contraction, const std::vector<Candidate>& candidates,
                               std::size_t taken) {
    for (std::size_t i = taken; i < candidates.size(); ++i) {
      contraction.terms.push_back(candidates[i].original);
    }
    return contraction;
  }

  /// With the first `taken` candidates pre-evaluated.
  double cost(const Contraction& contraction, const std::vector<Candidate>& candidates,
              std::size_t taken) const {
    const double entry_bytes = double(size_of(contraction.dtype));
    double sweeps = 0;
    double bytes = 0;
    double scalar_work = 0;
    ExprSet coefficients;
    for (std::size_t i = 0; i < taken; ++i) {
      const Indices axes = without(free_indices_of(candidates[i].tables), contraction.summed);
      for (const auto& [table, coefficient] : candidates[i].rest) {
        if (!coefficients.insert(coefficient).second) continue;
        const Indices loops = unite(axes, coefficient.free_indices());
        sweeps += gapless_.contains(loops)
                      ? expected_volume(loops) / model_.lanes(contraction.dtype)
                      : model_.sweep(loops, contraction.dtype);
        Monomial tables = candidates[i].tables;
        tables.push_back(table);
        const Exprs stored = with_last(axes_of(tables), contraction.summed);
        bytes += entry_bytes * double(*constant_size(shape_of_axes(stored))) /
                 expected_volume(contraction.summed);
        // A constant coefficient is needed either way. Those of a polynomial are extra.
        if (candidates[i].rest.size() > 1) scalar_work += 2;
      }
    }
    const Contraction rest = remainder(contraction, candidates, taken);
    ExprSet factors;
    for (const Monomial& term : rest.terms) factors.insert(term.begin(), term.end());
    return scalar_work + model_.slowdown(bytes) * sweeps + model_.cost(ordered(rest), factors);
  }

  Expr evaluated(const std::vector<Candidate>& candidates, const Contraction& contraction) {
    std::vector<std::pair<Expr, Expr>> terms;  // A coefficient, and the table that it multiplies.
    for (const Candidate& candidate : candidates) {
      for (const auto& [table, coefficient] : candidate.rest) {
        Monomial tables = candidate.tables;
        tables.push_back(table);
        const Expr result = contract_tables(tables, contraction.summed);
        Expr& total = find_or_add(terms, coefficient);
        total = total.is_zero() ? result : add_tables(result, total);
      }
    }
    std::erase_if(terms, [](const auto& term) { return term.second.is_zero(); });
    return terms.size() > most_unrolled_terms ? rolled(terms, contraction.dtype)
                                              : unrolled(terms, contraction.dtype);
  }

  static Expr unrolled(const std::vector<std::pair<Expr, Expr>>& terms, DType dtype) {
    Exprs products;
    for (const auto& [coefficient, table] : terms) products.push_back(coefficient * table);
    return sum_of(products, dtype);
  }

  Expr rolled(const std::vector<std::pair<Expr, Expr>>& terms, DType dtype) {
    // Sums of one length share their index, so that their loops can be fused.
    const Index m = term_indices_.try_emplace(terms.size(), terms.size(), "m").first->second;
    Exprs coefficients;
    Exprs tables;
    for (const auto& [coefficient, table] : terms) {
      coefficients.push_back(coefficient);
      tables.push_back(table);
    }
    Exprs axes = axes_of(tables);
    std::vector<double> entries;
    for (const Expr& table : tables) {
      entries.append_range(tabulate(table, axes));
    }
    axes.insert(axes.begin(), m);
    return index_sum(m, list_tensor(coefficients)(m) * make_table(axes, entries, dtype));
  }

  CostModel model_;
  std::set<Indices> gapless_;  // The indices of outputs that can be swept as one axis.
  std::map<Indices, Separator> separators_;
  std::map<std::size_t, Index> term_indices_;
};

}  // namespace

Program preevaluate(const Program& program, const CostModel& model) {
  return with_roots(program, rewrite(roots_of(program), Preevaluator{program, model}));
}

}  // namespace gemcut::gem
