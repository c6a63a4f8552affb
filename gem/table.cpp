// Arithmetic at compile time on constant tables.
#include <algorithm>
#include <numeric>

#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/table.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

bool is_axis(const Expr& atom) {
  if (atom.op() == Op::index) return true;
  const auto range = range_of(atom);
  return atom.free_indices().empty() && range && range->low == 0;
}

Grid grid_over(const Exprs& axes) { return Grid{*constant_extents(shape_of_axes(axes))}; }

/// How far a table's position in its literal moves with each of `axes`.
Point strides_of(const Affine& offset, const Exprs& axes) {
  Point strides(axes.size());
  for (const auto& [atom, coefficient] : offset.terms) {
    const auto axis = std::ranges::find(axes, atom);
    if (axis != axes.end()) strides[axis - axes.begin()] = coefficient;
  }
  return strides;
}

}  // namespace

bool is_table(const Expr& expr) {
  if (array_of(expr).op() != Op::literal || !is_real(expr.dtype()) || !expr.is_scalar() ||
      may_be_out_of_bounds(expr) ||
      constant_size(extents_of(expr.free_indices())).value_or(0) == 0) {
    return false;
  }
  return std::ranges::all_of(Affine{flat_offset(expr)}.terms,
                             [](const auto& term) { return is_axis(term.first); });
}

Exprs axes_of(const Exprs& tables) {
  Exprs axes;
  const auto add = [&](const Expr& axis) {
    if (!std::ranges::contains(axes, axis)) axes.push_back(axis);
  };
  for (const Expr& table : tables) {
    for (const auto& term : Affine{flat_offset(table)}.terms) add(term.first);
    for (const Index& index : table.free_indices()) add(index);
  }
  std::stable_partition(axes.begin(), axes.end(),
                        [](const Expr& axis) { return axis.op() != Op::index; });
  return axes;
}

Exprs with_last(Exprs axes, const Indices& indices) {
  std::erase_if(axes, [&](const Expr& axis) { return intersects(axis.free_indices(), indices); });
  axes.append_range(indices);
  return axes;
}

Shape shape_of_axes(const Exprs& axes) {
  Shape shape;
  for (const Expr& axis : axes) {
    shape.push_back(axis.op() == Op::index ? axis.index().extent() : range_of(axis)->high + 1);
  }
  return shape;
}

std::vector<double> tabulate(const Expr& table, const Exprs& axes) {
  require_table_size(shape_of_axes(axes));
  const Affine offset{flat_offset(table)};
  const Point strides = strides_of(offset, axes);
  const std::vector<Number>& values = array_of(table).values();
  std::vector<double> entries;
  for (Grid grid = grid_over(axes); !grid.done(); grid.advance()) {
    entries.push_back(std::get<double>(values[offset.constant + grid.offset(strides)]));
  }
  return entries;
}

Expr make_table(const Exprs& axes, const std::vector<double>& entries, DType dtype) {
  return indexed(literal(shape_of_axes(axes), entries, dtype), axes);
}

Expr contract_tables(const Exprs& tables, const Indices& summed) {
  // The result keeps the layout of the largest table, as far as it can.
  Exprs by_size = tables;
  std::ranges::stable_sort(by_size, std::greater{},
                           [](const Expr& table) { return table.free_indices().size(); });
  Exprs axes = with_last(axes_of(by_size), summed);
  axes.resize(axes.size() - summed.size());
  require_table_size(shape_of_axes(axes));

  // Each table is laid out with the summed axes last, so that each entry is one run of products.
  const auto length = static_cast<std::size_t>(*constant_size(extents_of(summed)));
  std::vector<std::pair<std::vector<double>, Point>> factors;
  for (const Expr& table : tables) {
    const Exprs own = with_last(axes_of({table}), summed);
    const Expr laid_out = indexed(variable("", shape_of_axes(own)), own);
    factors.emplace_back(tabulate(table, own), strides_of(Affine{flat_offset(laid_out)}, axes));
  }
  std::vector<double> entries;
  std::vector<double> products;
  for (Grid grid = grid_over(axes); !grid.done(); grid.advance()) {
    products.assign(length, 1);
    for (const auto& [values, strides] : factors) {
      const double* row = values.data() + grid.offset(strides);
      for (std::size_t k = 0; k < length; ++k) products[k] *= row[k];
    }
    entries.push_back(std::reduce(products.begin(), products.end()));
  }
  return make_table(axes, entries, tables.front().dtype());
}

Expr add_tables(const Expr& a, const Expr& b) {
  const Exprs axes = axes_of({a, b});
  std::vector<double> entries = tabulate(a, axes);
  std::ranges::transform(entries, tabulate(b, axes), entries.begin(), std::plus{});
  return make_table(axes, entries, a.dtype());
}

}  // namespace gemcut::gem
