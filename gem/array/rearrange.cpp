// Operations that move entries.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/array/rearrange.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

Exprs with_subscript(const Indices& axes, std::size_t axis, const Expr& subscript) {
  Exprs subscripts(axes.begin(), axes.end());
  subscripts[axis] = simplified(subscript);
  return subscripts;
}

Expr length_of(const Expr& extent) { return greater(extent, 0); }

Expr volume_of(std::span<const Expr> extents) {
  Expr volume = 1;
  for (const Expr& extent : extents) volume = volume * length_of(extent);
  return simplified(volume);
}

/// The value where all sizes are large, which tells the greater of two volumes.
std::int64_t magnitude_of(const Expr& extent) {
  Values values;
  for (const Expr& variable : variables_in({extent})) {
    values[variable.symbol().name] = {std::int64_t{1009}};
  }
  return evaluate_extent(extent, values);
}

/// Replaces a -1. Extents that both shapes have cancel, and what is left must divide.
void infer_extent(const Shape& from, Shape& to) {
  const auto unknown = std::ranges::find(to, Expr{-1});
  if (unknown == to.end()) return;
  Shape left = from;
  Expr divisor = *unknown = 1;
  for (const Expr& extent : to) {
    const auto same = std::ranges::find(left, checked_extent(extent));
    if (same == left.end()) {
      divisor = divisor * extent;
    } else {
      left.erase(same);
    }
  }
  if (divisor.as_integer() > 0) *unknown = gem::floor_divide(volume_of(left), divisor);
}

/// The subscripts in `extents` of the entry that lies where `axes` do in theirs.
Exprs regrouped(std::span<const Expr> extents, std::span<const Index> axes) {
  Expr flat = 0;
  for (const Index& axis : axes) flat = simplified(flat * axis.extent() + axis);
  Exprs subscripts(extents.size());
  for (std::size_t k = extents.size(); k-- > 0;) {
    subscripts[k] = k == 0 ? flat : floor_remainder(flat, extents[k]);
    flat = gem::floor_divide(flat, extents[k]);
  }
  return subscripts;
}

/// The last of the entries whose start `position` has reached, found by bisection.
Expr picked(std::span<const Expr> entries, std::span<const Expr> starts, const Expr& position) {
  if (entries.size() == 1) return entries.front();
  const std::size_t half = entries.size() / 2;
  const Expr before = picked(entries.first(half), starts, position);
  const Expr after = picked(entries.subspan(half), starts.subspan(half), position);
  return conditional(position < starts[half], before, after);
}

/// The arrays in their common dtype. Throws unless their shapes agree, but for one axis if given.
Arrays conformed(std::string_view name, Arrays arrays, std::optional<int> free_axis) {
  if (arrays.empty()) throw InputError(fmt::format("{}: expected at least one array", name));
  const DType dtype = result_type(arrays);
  const Shape first = arrays.front().shape();
  for (Array& array : arrays) {
    Shape shape = array.shape();
    if (free_axis && shape.size() == first.size()) {
      const std::size_t axis = checked_axis(name, *free_axis, shape.size());
      shape[axis] = first[axis];
    }
    if (!std::ranges::equal(shape, first, same_extent)) {
      throw InputError(fmt::format("{}: shapes {} and {} differ", name, to_string(first),
                                   to_string(array.shape())));
    }
    array = astype(array, dtype);
  }
  return arrays;
}

/// Where a slice starts, and how many entries it has.
std::pair<Expr, Expr> resolved(const Slice& slice, const Expr& n) {
  if (slice.step == 0) throw InputError("slice(): a step is zero");
  const auto position = [&](const Expr& end) {
    return simplified(end.as_integer().value_or(0) < 0 ? n + end : greater(end, 0));
  };
  // Only the ends that could leave the array are clamped. The others make the count negative.
  const auto at_least = [&](const std::optional<Expr>& end, const Expr& least) {
    return end ? greater(position(*end), least) : least;
  };
  const auto at_most = [&](const std::optional<Expr>& end, const Expr& most) {
    return end ? lesser(position(*end), most) : most;
  };
  const bool forwards = slice.step > 0;
  const Expr start = forwards ? at_least(slice.start, 0) : at_most(slice.start, n - 1);
  const Expr distance =
      forwards ? at_most(slice.stop, n) - start : start - at_least(slice.stop, -1);
  const std::int64_t stride = std::abs(slice.step);
  return {start, as_extent(gem::floor_divide(simplified(distance + (stride - 1)), stride))};
}

}  // namespace

Array reshape(const Array& a, Shape shape) {
  const Shape from = a.shape();
  infer_extent(from, shape);
  if (!same_extent(volume_of(from), volume_of(shape))) {
    throw InputError(fmt::format("reshape(): shapes {} and {} hold different numbers of entries",
                                 to_string(from), to_string(shape)));
  }
  if (volume_of(shape).is_zero()) return zeros(shape, a.dtype());
  const Indices axes = indices_for(shape);
  Indices wide = axes;
  std::erase_if(wide, [](const Index& axis) { return axis.extent().is_filled_with(1); });
  const Shape to = extents_of(wide);
  const auto is_constant = [](const Expr& extent) { return extent.number().has_value(); };

  // Each run of axes is matched with the shortest run of new ones that holds as many entries.
  Exprs subscripts;
  for (std::size_t done = 0; subscripts.size() < from.size();) {
    std::span old = std::span{from}.subspan(subscripts.size(), 1);
    std::span fresh = std::span{to}.subspan(done, 0);
    while (!same_extent(volume_of(old), volume_of(fresh))) {
      const bool has_more = done + fresh.size() < to.size();
      if (has_more && (subscripts.size() + old.size() == from.size() ||
                       magnitude_of(volume_of(fresh)) < magnitude_of(volume_of(old)))) {
        fresh = {fresh.data(), fresh.size() + 1};
      } else {
        old = {old.data(), old.size() + 1};
      }
    }
    if (!std::ranges::all_of(old.subspan(1), is_constant) ||
        !std::ranges::all_of(fresh.subspan(fresh.empty() ? 0 : 1), is_constant)) {
      throw UnsupportedError(
          fmt::format("reshape(): from {} to {} would multiply an index by a size", to_string(from),
                      to_string(shape)));
    }
    for (const Expr& subscript : regrouped(old, std::span{wide}.subspan(done, fresh.size()))) {
      subscripts.push_back(subscript);
    }
    done += fresh.size();
  }
  return Array::from_entry(axes, a.entry(subscripts));
}

Array transpose(const Array& a, const std::vector<int>& axes) {
  const Indices indices = indices_for(a.shape());
  Indices order = axes.empty() ? Indices(indices.rbegin(), indices.rend()) : Indices{};
  for (const int axis : axes) order.push_back(indices[checked_axis("transpose()", axis, a.rank())]);
  if (!std::ranges::is_permutation(order, indices)) {
    throw InputError(fmt::format("transpose(): expected each of {} axes once", a.rank()));
  }
  return Array::from_entry(order, a.entry(indices));
}

Array slice(const Array& a, const std::vector<Slice>& slices) {
  const Shape shape = a.shape();
  if (slices.size() > shape.size()) {
    throw InputError(fmt::format("slice(): an array of shape {} is given {} slices",
                                 to_string(shape), slices.size()));
  }
  Indices axes;
  Exprs subscripts;
  for (const Expr& extent : shape) {
    const Slice part = axes.size() < slices.size() ? slices[axes.size()] : Slice{};
    const auto [start, count] = resolved(part, extent);
    subscripts.push_back(simplified(start + Expr{axes.emplace_back(count)} * part.step));
  }
  return Array::from_entry(axes, a.entry(subscripts));
}

Array roll(const Array& a, const Expr& shift) {
  return a.rank() == 1 ? roll(a, shift, 0) : reshape(roll(reshape(a, {-1}), shift, 0), a.shape());
}

Array roll(const Array& a, const Expr& shift, int axis) {
  const std::size_t along = checked_axis("roll()", axis, a.rank());
  const Indices axes = indices_for(a.shape());
  const Expr& n = axes[along].extent();
  const Expr source = Expr{axes[along]} - floor_remainder(cast(shift, DType::int64), n);
  const Expr wrapped = a.entry(with_subscript(axes, along, source + n));
  return Array::from_entry(
      axes, conditional(source < 0, wrapped, a.entry(with_subscript(axes, along, source))));
}

Array stack(const Arrays& arrays, int axis) {
  const Arrays items = conformed("stack()", arrays, std::nullopt);
  Indices axes = indices_for(items.front().shape());
  Exprs entries;
  Exprs positions;
  for (const Array& item : items) {
    positions.emplace_back(entries.size());
    entries.push_back(item.entry(axes));
  }
  const Index which{items.size()};
  axes.insert(axes.begin() + std::ptrdiff_t(checked_axis("stack()", axis, axes.size() + 1)), which);
  // The bounds proof can follow conditions, and integers may be subscripts.
  return Array::from_entry(axes, is_integer(items.front().dtype())
                                     ? picked(entries, positions, which)
                                     : list_tensor(entries)(which));
}

Array concatenate(const Arrays& arrays, int axis) {
  const Arrays items = conformed("concatenate()", arrays, axis);
  Shape shape = items.front().shape();
  const std::size_t along = checked_axis("concatenate()", axis, shape.size());
  Exprs starts{0};
  for (const Array& item : items) {
    starts.push_back(simplified(starts.back() + length_of(item.shape()[along])));
  }
  shape[along] = starts.back();
  const Indices axes = indices_for(shape);
  Exprs entries;
  for (const Array& item : items) {
    const Expr position = Expr{axes[along]} - starts[entries.size()];
    entries.push_back(item.entry(with_subscript(axes, along, position)));
  }
  return Array::from_entry(axes, picked(entries, starts, axes[along]));
}

Array pad(const Array& a, const std::vector<std::pair<Expr, Expr>>& widths, const Array& value) {
  const Shape shape = a.shape();
  if (widths.size() != shape.size() || value.rank() > 0) {
    throw InputError(fmt::format("pad(): expected {} pairs of widths and a scalar", shape.size()));
  }
  const Expr always = literal(1.0, DType::boolean);
  Indices axes;
  Exprs subscripts;
  Expr inside = always;
  for (const auto& [before, after] : widths) {
    const Expr start = length_of(checked_extent(before));
    const Expr end = simplified(start + length_of(shape[axes.size()]));
    const Expr i = axes.emplace_back(simplified(end + length_of(checked_extent(after))));
    subscripts.push_back(simplified(i - start));
    inside = logical_and(inside, logical_and(before.is_zero() ? always : start <= i,
                                             after.is_zero() ? always : i < end));
  }
  return Array::from_entry(
      axes, conditional(inside, a.entry(subscripts), astype(value, a.dtype()).entry()));
}

Array take(const Array& a, const Array& subscripts, int axis) {
  const std::size_t along = checked_axis("take()", axis, a.rank());
  const Indices picks = indices_for(subscripts.shape());
  Indices axes = indices_for(a.shape());
  Exprs place(axes.begin(), axes.end());
  place[along] = subscripts.entry(picks);
  axes.insert(axes.erase(axes.begin() + std::ptrdiff_t(along)), picks.begin(), picks.end());
  return Array::from_entry(axes, a.entry(place));
}

Array scatter_add(const Array& base, const Array& subscripts, const Array& values) {
  const Shape shape = base.shape();
  checked_axis("scatter_add()", 0, shape.size());
  const Indices picks = indices_for(subscripts.shape());
  const Indices rest = indices_for({shape.begin() + 1, shape.end()});
  const Indices indices = gem::concatenate(picks, rest);
  Exprs place(rest.begin(), rest.end());
  place.insert(place.begin(), subscripts.entry(picks));
  const DType dtype = result_type({base, values});
  const Expr term = broadcast_to(astype(values, dtype), extents_of(indices)).entry(indices);
  return base + astype(scatter(shape, indices, place, term), dtype);
}

}  // namespace gemcut::arrays
