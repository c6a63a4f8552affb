// Operations that move entries. Each means what NumPy's of the same name does, for every size.
// A negative axis counts from the end.
#pragma once

#include <optional>

#include <gemcut/gem/array/array.hpp>

namespace gemcut::arrays {

/// One extent may be -1. Where axes are merged or split, only the first may have a run-time size.
Array reshape(const Array& a, Shape shape);

/// Axis k of the result is `axes[k]` of `a`. With none given, they are reversed.
Array transpose(const Array& a, const std::vector<int>& axes = {});

/// Python's `start:stop:step`. Only a negative number counts from the end, not an expression.
struct Slice {
  std::optional<gem::Expr> start{}, stop{};
  std::int64_t step = 1;
};

/// Axes past the last slice are kept whole.
Array slice(const Array& a, const std::vector<Slice>& slices);

/// Without an axis, it rolls the entries in row-major order.
Array roll(const Array& a, const gem::Expr& shift);
Array roll(const Array& a, const gem::Expr& shift, int axis);
Array stack(const Arrays& arrays, int axis = 0);
Array concatenate(const Arrays& arrays, int axis = 0);

/// `widths` holds, for each axis, how many entries of `value` go before and after.
Array pad(const Array& a, const std::vector<std::pair<gem::Expr, gem::Expr>>& widths,
          const Array& value = false);

/// A gather, by default of whole rows, as NumPy's `a[subscripts]`. The subscripts must be provably
/// in range, as those of an index placeholder are.
Array take(const Array& a, const Array& subscripts, int axis = 0);

/// `base`, with `values[k...]` added to `base[subscripts[k...]]`, as by `numpy.add.at`.
Array scatter_add(const Array& base, const Array& subscripts, const Array& values);

}  // namespace gemcut::arrays
