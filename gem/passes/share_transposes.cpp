// Computes once two blocks of a matrix that are each other's transposes.
#include <map>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/order_contractions.hpp>
#include <gemcut/gem/passes/share_transposes.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

/// The indices of a matrix's row, then those of its column.
std::optional<std::pair<Indices, Indices>> sides_of(const Expr& target) {
  if (target.operands().size() < 3) return std::nullopt;
  const Indices &rows = target.operand(1).free_indices(),
                &columns = target.operand(2).free_indices();
  if (rows.empty() || columns.empty() || intersects(rows, columns) ||
      rows.size() + columns.size() != target.free_indices().size()) {
    return std::nullopt;
  }
  return std::pair{rows, columns};
}

/// The terms in a canonical order, after a substitution.
std::vector<Monomial> canonical(std::vector<Monomial> terms, const Substitution& substitution) {
  for (Monomial& term : terms) {
    for (Expr& factor : term) factor = substitute(factor, substitution);
    std::ranges::sort(term, precedes);
  }
  std::ranges::sort(
      terms, [](auto& a, auto& b) { return std::ranges::lexicographical_compare(a, b, precedes); });
  return terms;
}

struct Block {
  Contribution* contribution;
  Indices rows, columns;
  Contraction contraction;
};

bool is_worth_sharing(const Block& block, const CostModel& model) {
  constexpr double cost_of_moving_an_entry = 4;
  ExprSet given;
  for (const Monomial& term : block.contraction.terms) given.insert(term.begin(), term.end());
  return model.cost(ordered(block.contraction), given) >
         cost_of_moving_an_entry * expected_volume(block.contribution->target.free_indices());
}

/// Makes `copy` use the value of `original`. Stored blocks run over the `twins` of their indices.
void share(const Block& original, const Block& copy, const CostModel& model,
           std::map<Index, Index>& twins) {
  auto& [target, value] = *copy.contribution;
  const Indices own = concatenate(original.rows, original.columns);
  const Indices swapped = concatenate(copy.columns, copy.rows);
  const double bytes = expected_volume(own) * double(size_of(value.dtype()));
  // Entries that are stored one by one anyway, or are too many to keep, go straight to their
  // places.
  if (!stride(flat_offset(target), copy.columns.back()) || 4 * bytes > double(model.level1_bytes)) {
    target = substitute(target, matching(swapped, own));
    value = original.contribution->value;
    return;
  }
  Indices axes;
  for (const Index& index : own) {
    axes.push_back(twins.try_emplace(index, index.extent(), index.name()).first->second);
  }
  const Expr stored =
      component_tensor(axes, substitute(original.contribution->value, matching(own, axes)));
  original.contribution->value = indexed(stored, own);
  value = indexed(stored, swapped);
}

}  // namespace

Program share_transposes(Program program, const CostModel& model) {
  std::map<Index, Index> twins;
  for (Output& output : program.outputs) {
    std::unordered_map<std::uint64_t, std::vector<Block>>
        unmatched;  // By a hash that transposing keeps.
    for (Contribution& contribution : output.contributions) {
      const auto sides = sides_of(contribution.target);
      const auto contraction = contraction_of(contribution.value);
      if (!sides || !contraction) continue;
      const Block block{&contribution, sides->first, sides->second, *contraction};
      std::uint64_t hash = 0;
      for (const Monomial& term : contraction->terms) {
        for (const Expr& factor : term) {
          hash += intersects(factor.free_indices(), contribution.target.free_indices())
                      ? 1
                      : factor.structural_hash();
        }
      }
      std::vector<Block>& candidates = unmatched[hash];
      const auto match = std::ranges::find_if(candidates, [&](const Block& other) {
        const Indices swapped = concatenate(block.columns, block.rows);
        const Indices own = concatenate(other.rows, other.columns);
        return extents_of(swapped) == extents_of(own) &&
               other.contraction.summed == contraction->summed &&
               canonical(contraction->terms, matching(swapped, own)) ==
                   canonical(other.contraction.terms, {});
      });
      if (match == candidates.end()) {
        candidates.push_back(block);
      } else if (is_worth_sharing(block, model)) {
        share(*match, block, model, twins);
        candidates.erase(match);
      }
    }
  }
  return program;
}

}  // namespace gemcut::gem
