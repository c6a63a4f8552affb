// Reductions. Bounds that vary become a box with a condition, and `impero::split_loops` later
// shortens the loops to where it holds.
#include <numeric>

#include <fmt/core.h>

#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/array/reductions.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// `term` where `condition` holds, reduced over the indices.
Expr reduced(const Reducer& reducer, const Indices& indices, const Expr& term,
             const Expr& condition = literal(1.0, DType::boolean)) {
  DType dtype = reducer.is_logical ? DType::boolean : term.dtype();
  if (reducer.reduction.value_or(Reduction::product) == Reduction::product) {
    dtype = std::max(dtype, DType::int64);
  }
  const Expr identity =
      reducer.reduction ? identity_of(*reducer.reduction, dtype) : zeros({}, dtype);
  const Expr masked = conditional(condition, astype(term, dtype).entry(), identity);
  return reducer.reduction ? reduce(*reducer.reduction, indices, masked)
                           : index_sum(indices, masked);
}

Expr bound_of(const Reducer& reducer, const Array& bound) {
  if (bound.rank() > 0 || !is_integer(bound.dtype())) {
    throw InputError(fmt::format("{}: a bound is {} of shape {}, not an integer", reducer.name,
                                 name_of(bound.dtype()), to_string(bound.shape())));
  }
  return simplified(bound.entry());
}

bool has_only_sizes(const Expr& integer) {
  return integer.free_indices().empty() &&
         std::ranges::all_of(variables_in({integer}), is_run_time_size);
}

/// An index, the point that it stands for, and the condition that the point is in the range.
struct Sweep {
  Index index;
  Expr point;
  Expr condition;
};

Sweep sweep_of(const Reducer& reducer, const Range& range) {
  const Expr low = bound_of(reducer, range.low);
  const Expr high = bound_of(reducer, range.high);
  const Expr always = literal(1.0, DType::boolean);
  if (const Expr length = simplified(high - low); has_only_sizes(length)) {
    const Index k{as_extent(length), "k"};
    return {k, simplified(low + k), always};
  }
  const auto first = extreme_of(low, false);
  const auto end = extreme_of(high, true);
  if (!first || !end) {
    throw InputError(fmt::format(
        "{}: nothing limits the bound {}; make it of sizes, indices and index placeholders",
        reducer.name, describe(first ? high : low)));
  }
  const Index k{as_extent(*end - *first), "k"};
  const Expr point = simplified(*first + k);
  return {k, point,
          logical_and(low == *first ? always : low <= point, high == *end ? always : point < high)};
}

}  // namespace

Array Reducer::operator()(const Array& a) const {
  std::vector<int> axes(a.rank());
  std::ranges::iota(axes, 0);
  return (*this)(a, axes);
}

Array Reducer::operator()(const Array& a, const std::vector<int>& axes) const {
  const Indices indices = indices_for(a.shape());
  Indices bound;
  for (const int axis : axes) bound.push_back(indices[checked_axis(name, axis, a.rank())]);
  if (within(indices, bound).size() != bound.size()) {
    throw InputError(fmt::format("{}: an axis is given twice", name));
  }
  return Array::from_entry(without(indices, bound),
                           reduced(*this, within(indices, bound), a.entry(indices)));
}

Array Reducer::over_points(const std::vector<Range>& ranges,
                           const std::function<Array(const Arrays&)>& body) const {
  Indices bound;
  Arrays point;
  Expr condition = literal(1.0, DType::boolean);
  for (const Range& range : ranges) {
    const Sweep sweep = sweep_of(*this, range);
    bound.push_back(sweep.index);
    point.emplace_back(sweep.point);
    condition = logical_and(condition, sweep.condition);
  }
  const Array term = body(point);
  const Indices axes = indices_for(term.shape());
  return Array::from_entry(axes, reduced(*this, bound, term.entry(axes), condition));
}

}  // namespace gemcut::arrays
