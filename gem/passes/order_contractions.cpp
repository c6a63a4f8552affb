// Orders the sums and products of each contraction, from the outside in.
#include <limits>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/keyed_list.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

using Terms = std::vector<Monomial>;

/// Each is some factors, times the sum of what is left of the terms that had them.
using Groups = std::vector<std::pair<Monomial, Terms>>;

template <class Predicate>
Groups group_by(const Terms& terms, Predicate is_outer) {
  Groups groups;
  for (Monomial term : terms) {
    const Monomial outer = extract(term, is_outer);
    find_or_add(groups, outer).push_back(std::move(term));
  }
  return groups;
}

Indices indices_of(const Terms& terms) {
  Indices indices;
  for (const Monomial& term : terms) indices = unite(indices, free_indices_of(term));
  return indices;
}

/// Of multiplying some factors into a value that has these indices.
double cost_of_outer(const Monomial& outer, const Indices& inner) {
  if (outer.empty()) return 0;
  const Indices own = free_indices_of(outer);
  return double(outer.size() - 1) * expected_volume(own) + expected_volume(unite(own, inner));
}

/// Of computing the terms as they stand.
double cost_of_terms(const Terms& terms) {
  double factors = 0;
  for (const Monomial& term : terms) factors += double(term.size());
  return factors * expected_volume(indices_of(terms));
}

/// One index to take out of some terms, or to sum over last.
struct Split {
  double cost = std::numeric_limits<double>::infinity();
  Groups groups{};
  Indices inner_sums{};
};

/// Horner's rule: takes out the factors that have one index, so that the rest is computed without.
Split best_factoring(const Terms& terms) {
  Split best;
  for (const Index& index : indices_of(terms)) {
    Split split{0, group_by(terms, [&](const Expr& factor) { return factor.depends_on(index); })};
    for (const auto& [outer, rest] : split.groups) {
      split.cost += cost_of_outer(outer, indices_of(rest)) + cost_of_terms(rest);
    }
    if (split.cost < best.cost) best = std::move(split);
  }
  return best;
}

Expr factored(const Terms& terms, DType dtype) {
  constexpr double largest_product_table = 4096;
  const Monomial& only = terms.front();
  if (terms.size() == 1 && only.size() > 1 && std::ranges::all_of(only, is_table) &&
      double(*constant_size(shape_of_axes(axes_of(only)))) <= largest_product_table) {
    return contract_tables(only);
  }
  const Groups best = best_factoring(terms).groups;
  Exprs products;
  if (best.empty()) {
    for (const Monomial& term : terms) products.push_back(product_of(term, dtype));
  }
  for (const auto& [outer, rest] : best) {
    products.push_back(product_of(outer, dtype) * factored(rest, dtype));
  }
  return sum_of(products, dtype);
}

/// Moves out the factors that every term has and that the sum does not touch.
Monomial extract_invariants(Terms& terms, const Indices& summed) {
  Monomial invariants;
  for (const Expr& factor : Monomial{terms.front()}) {
    const auto has_it = [&](const Monomial& term) { return std::ranges::contains(term, factor); };
    if (intersects(factor.free_indices(), summed) || !std::ranges::all_of(terms, has_it)) continue;
    for (Monomial& term : terms) term.erase(std::ranges::find(term, factor));
    invariants.push_back(factor);
  }
  return invariants;
}

/// How to nest the sums: by the index that is summed last, out of whose inner sums stay the factors
/// that have no other summed index; or with the factors that have none at all outside every sum.
/// Without groups, it is one joint sum. It tries every order of a few indices, and of more it takes
/// the best next one.
Split best_split(const Terms& terms, const Indices& summed, const std::optional<Index>& tile) {
  constexpr std::size_t most_searched = 4;
  Split best{std::min(cost_of_terms(terms), best_factoring(terms).cost)};
  std::vector<Indices> choices{summed};
  for (const Index& index : summed.size() > 1 ? summed : Indices{}) {
    choices.push_back(without(summed, {index}));
  }
  for (const Indices& inner_sums : choices) {
    const auto is_outer = [&](const Expr& e) {
      return !e.free_indices().empty() && !intersects(e.free_indices(), inner_sums);
    };
    Split split{0, group_by(terms, is_outer), inner_sums};
    if (split.groups.size() == 1 && split.groups.front().first.empty()) continue;
    for (const auto& [outer, rest] : split.groups) {
      const double inner = summed.size() > most_searched ? cost_of_terms(rest)
                                                         : best_split(rest, inner_sums, tile).cost;
      // Between equals, prefer a partial sum that is needed for one tile only.
      const double discount = tile && contains(indices_of(rest), *tile) ? 0.99 : 1;
      split.cost += cost_of_outer(outer, without(indices_of(rest), inner_sums)) + discount * inner;
    }
    if (split.cost < best.cost) best = std::move(split);
  }
  return best;
}

Expr nested(Terms terms, const Indices& summed, DType dtype, const std::optional<Index>& tile) {
  Monomial result = extract_invariants(terms, summed);
  auto [cost, groups, inner_sums] = best_split(terms, summed, tile);
  if (!groups.empty()) terms.clear();
  for (auto& [outer, rest] : groups) {
    outer.push_back(nested(std::move(rest), inner_sums, dtype, tile));
    terms.push_back(std::move(outer));
  }
  result.push_back(index_sum(without(summed, inner_sums), factored(terms, dtype)));
  return product_of(std::move(result), dtype);
}

/// Multiplies a table into another that has all of its indices, which costs nothing at run time.
void absorb_tables(Monomial& term) {
  Monomial tables =
      extract(term, [](const Expr& e) { return !e.free_indices().empty() && is_table(e); });
  // By their indices, so that terms of one pattern absorb alike.
  std::ranges::stable_sort(tables, [](const Expr& a, const Expr& b) {
    const Indices &x = a.free_indices(), &y = b.free_indices();
    return x.size() != y.size() ? x.size() < y.size() : x < y;
  });
  for (auto table = tables.begin(); table != tables.end(); ++table) {
    const auto host = std::find_if(table + 1, tables.end(), [&](const Expr& other) {
      return axes_of({other, *table}).size() == axes_of({other}).size();
    });
    if (host == tables.end()) {
      term.push_back(*table);
    } else {
      *host = contract_tables({*host, *table});
    }
  }
}

}  // namespace

Expr ordered(Contraction contraction, const std::optional<Index>& tile, Tables tables) {
  if (contraction.terms.empty()) return zeros({}, contraction.dtype);
  if (tables == Tables::multiplied) std::ranges::for_each(contraction.terms, absorb_tables);
  return nested(std::move(contraction.terms), contraction.summed, contraction.dtype, tile);
}

Program order_contractions(const Program& program, Tables tables) {
  return with_roots(program, rewrite(roots_of(program), [&](const Expr& node) {
                      auto contraction = contraction_of(node);
                      const bool stays =
                          !contraction || contraction->summed.front() == program.tile;
                      return stays ? node : ordered(std::move(*contraction), program.tile, tables);
                    }));
}

}  // namespace gemcut::gem
