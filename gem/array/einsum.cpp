// Contractions, in Einstein's notation.
#include <limits>

#include <fmt/core.h>

#include <gemcut/gem/array/einsum.hpp>
#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/reduction.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// An operand or a partial result, as its entry at the indices of the labels.
struct Factor {
  Indices axes;  ///< Distinct, in the order of memory.
  Expr entry;
};

Indices joined(const Indices& a, const Indices& b) { return gem::concatenate(a, without(b, a)); }

/// Those of `axes` that the output or one of the `others` has.
Indices still_needed(const Indices& axes, const std::vector<Indices>& others, Indices output) {
  for (const Indices& other : others) output = joined(output, other);
  return within(axes, output);
}

struct Step {
  double cost = std::numeric_limits<double>::infinity();
  std::size_t first = 0, second = 0;
};

/// The pair to contract next. Its result takes the place of the first.
Step best_step(const std::vector<Indices>& factors, const Indices& output) {
  constexpr std::size_t most_searched = 6;
  Step best;
  for (std::size_t second = 1; second < factors.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const Indices both = joined(factors[first], factors[second]);
      std::vector<Indices> rest = factors;
      rest.erase(rest.begin() + std::ptrdiff_t(second));
      rest[first].clear();
      rest[first] = still_needed(both, rest, output);
      double cost = expected_volume(both) + expected_volume(rest[first]);
      if (rest.size() > 1 && factors.size() <= most_searched && cost < best.cost) {
        cost += best_step(rest, output).cost;
      }
      if (cost < best.cost || best.second == 0) best = {cost, first, second};
    }
  }
  return best;
}

std::vector<Indices> axes_of(const std::vector<Factor>& factors) {
  std::vector<Indices> axes;
  for (const Factor& factor : factors) axes.push_back(factor.axes);
  return axes;
}

Expr summed(const Indices& indices, const Expr& term) {
  return term.dtype() == DType::boolean ? reduce(Reduction::maximum, indices, term)
                                        : index_sum(indices, term);
}

/// Sums one factor over the axes that nothing else needs.
void contract(std::vector<Factor>& factors, std::size_t k, const Indices& output) {
  std::vector<Indices> others = axes_of(factors);
  others[k].clear();
  auto& [axes, entry] = factors[k];
  const Indices kept = still_needed(axes, others, output);
  if (kept.size() == axes.size()) return;
  entry = summed(without(axes, kept), entry);
  axes = kept;
  if (factors.size() > 1) entry = Array::from_entry(kept, entry).entry(kept);
}

}  // namespace

Array einsum(const Subscripts& subscripts, const Arrays& operands) {
  std::vector<Shape> shapes;
  Arrays strong;
  for (const Array& operand : operands) {
    shapes.push_back(operand.shape());
    strong.push_back(astype(operand, operand.dtype()));
  }
  const DType dtype = result_type(strong);
  Indices indices;
  for (const Expr& extent : extents_of_labels(subscripts, shapes)) {
    const char letter = subscripts.letters[indices.size()];
    indices.emplace_back(extent, letter == '.' ? "e" : std::string{letter});
  }
  Indices output;
  for (const std::size_t label : subscripts.output) output.push_back(indices[label]);
  if (constant_size(extents_of(indices)) == 0) return zeros(extents_of(output), dtype);

  std::vector<Factor> factors;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    Indices axes;
    Exprs place;
    for (const std::size_t label : subscripts.operands[k]) {
      const bool stretches = shapes[k][place.size()].is_filled_with(1);
      place.push_back(stretches ? Expr{0} : Expr{indices[label]});
      if (!stretches) axes = joined(axes, {indices[label]});
    }
    factors.push_back({axes, cast(operands[k].entry(place), dtype)});
  }
  for (std::size_t k = 0; k < factors.size(); ++k) contract(factors, k, output);
  while (factors.size() > 1) {
    const Step step = best_step(axes_of(factors), output);
    const Factor &a = factors[step.first], &b = factors[step.second];
    factors[step.first] = {joined(a.axes, b.axes), (Array{a.entry} * Array{b.entry}).entry()};
    factors.erase(factors.begin() + std::ptrdiff_t(step.second));
    contract(factors, step.first, output);
  }
  return Array::from_entry(output, factors.front().entry);
}

Array einsum(std::string_view subscripts, const Arrays& operands) {
  std::vector<std::size_t> ranks;
  for (const Array& operand : operands) ranks.push_back(operand.rank());
  return einsum(parse_subscripts(subscripts, ranks), operands);
}

Array matmul(const Array& a, const Array& b) {
  if (a.rank() == 0 || b.rank() == 0 ||
      a.shape().back().is_filled_with(1) !=
          b.shape()[b.rank() > 1 ? b.rank() - 2 : 0].is_filled_with(1)) {
    throw InputError(fmt::format("matmul(): shapes {} and {} do not fit", to_string(a.shape()),
                                 to_string(b.shape())));
  }
  const char* row = a.rank() > 1 ? "i" : "";
  const char* column = b.rank() > 1 ? "j" : "";
  return einsum(fmt::format("...{0}k,...k{1}->...{0}{1}", row, column), a, b);
}

}  // namespace gemcut::arrays
