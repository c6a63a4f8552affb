// Constructors of literals and variables, and of the nodes that trade shape for free indices.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

Shape checked_shape(Shape shape) {
  for (Expr& extent : shape) extent = checked_extent(extent);
  return shape;
}

void require_entries(std::string_view what, const Shape& shape, std::size_t count) {
  if (constant_size(shape) != static_cast<std::int64_t>(count)) {
    throw InputError(
        fmt::format("{}: {} entries do not fill the shape {}", what, count, to_string(shape)));
  }
}

/// The row-major position of constant subscripts that are known to be in range.
std::optional<std::size_t> constant_position(const Shape& shape, const Exprs& subscripts) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto subscript = subscripts[axis].as_integer();
    if (!subscript) return std::nullopt;
    position = position * *shape[axis].as_integer() + *subscript;
  }
  return static_cast<std::size_t>(position);
}

/// Whether a component tensor only rearranges or repeats entries that exist anyway.
bool is_view(const Expr& tensor) {
  const Expr& entry = tensor.operand(0);
  const Expr& source = entry.op() == Op::indexed ? entry.operand(0) : entry;
  return !intersects(source.free_indices(), tensor.bound_indices());
}

std::optional<Expr> fold_indexed(const Expr& array, const Exprs& subscripts) {
  const Op op = array.op();
  if ((op != Op::literal && op != Op::list_tensor && op != Op::component_tensor) ||
      !plainly_in_bounds(array.shape(), subscripts)) {
    return std::nullopt;
  }
  if (op == Op::component_tensor) {
    const Indices& axes = array.bound_indices();
    if (subscripts == Exprs(axes.begin(), axes.end())) return array.operand(0);
    if (!is_view(array)) return std::nullopt;
    return substitute(array.operand(0), matching(axes, subscripts));
  }
  if (const auto position = constant_position(array.shape(), subscripts)) {
    return array.op() == Op::literal ? literal(array.values()[*position], array.dtype())
                                     : array.operand(*position);
  }
  if (array.is_zero()) return zeros({}, array.dtype());
  return std::nullopt;
}

}  // namespace

Expr literal(Number value, DType dtype) {
  return Expr::intern({.op = Op::literal, .dtype = dtype, .values = {convert(value, dtype)}});
}

Expr literal(Shape shape, std::vector<Number> values, DType dtype) {
  shape = checked_shape(std::move(shape));
  require_entries("literal()", shape, values.size());
  require_table_size(shape);
  for (Number& value : values) value = convert(value, dtype);
  return Expr::intern(
      {.op = Op::literal, .dtype = dtype, .shape = std::move(shape), .values = std::move(values)});
}

Expr literal(Shape shape, std::span<const double> values, DType dtype) {
  return literal(std::move(shape), std::vector<Number>(values.begin(), values.end()), dtype);
}

Expr zeros(const Shape& shape, DType dtype) {
  return component_tensor(indices_for(shape), literal(0.0, dtype));
}

Expr variable(Symbol symbol, Shape shape, DType dtype) {
  return Expr::intern({.op = Op::variable,
                       .dtype = dtype,
                       .shape = checked_shape(std::move(shape)),
                       .symbol = std::make_shared<const Symbol>(std::move(symbol))});
}

Expr variable(std::string name, Shape shape, DType dtype) {
  return variable(Symbol{.name = std::move(name)}, std::move(shape), dtype);
}

Expr size(std::string name) {
  return variable(Symbol{.name = std::move(name), .kind = Symbol::Kind::size}, {}, DType::int64);
}

Expr index_array(std::string name, Shape shape, const Expr& bound, DType dtype) {
  if (!is_integer(dtype)) {
    throw InputError(
        fmt::format("index_array(): '{}' must hold integers, not {}", name, name_of(dtype)));
  }
  return variable(Symbol{.name = std::move(name), .bound = checked_extent(bound)}, std::move(shape),
                  dtype);
}

Expr indexed(const Expr& array, Exprs subscripts) {
  if (subscripts.size() != array.shape().size()) {
    throw InputError(fmt::format("{} has shape {}, but is given {} subscripts", describe(array),
                                 to_string(array.shape()), subscripts.size()));
  }
  if (subscripts.empty()) return array;
  for (Expr& subscript : subscripts) {
    if (!is_integer(subscript.dtype()) || !subscript.is_scalar()) {
      throw InputError(fmt::format("a subscript of {} is {} of shape {}, not an integer",
                                   describe(array), name_of(subscript.dtype()),
                                   to_string(subscript.shape())));
    }
    subscript = cast(subscript, DType::int64);
  }
  if (auto folded = fold_indexed(array, subscripts)) return *folded;
  subscripts.insert(subscripts.begin(), array);
  return Expr::intern(
      {.op = Op::indexed, .dtype = array.dtype(), .operands = std::move(subscripts)});
}

Expr indexed(const Expr& array, const Indices& subscripts) {
  return indexed(array, Exprs(subscripts.begin(), subscripts.end()));
}

Expr Expr::at(const Exprs& subscripts) const {
  for (std::size_t axis = 0; axis < std::min(subscripts.size(), shape().size()); ++axis) {
    const auto value = subscripts[axis].as_integer();
    if (value && (*value < 0 || *value >= shape()[axis].as_integer().value_or(*value + 1))) {
      throw InputError(fmt::format("subscript {} is out of range for axis {} of {}, of shape {}",
                                   *value, axis, describe(*this), to_string(shape())));
    }
  }
  return indexed(*this, subscripts);
}

Expr component_tensor(const Indices& axes, const Expr& entry) {
  if (axes.empty()) return entry;
  require_binder("component_tensor()", axes, entry);
  Shape shape = extents_of(axes);
  if (entry.op() == Op::indexed && entry.operand(0).shape() == shape &&
      std::ranges::equal(subscripts_of(entry), Exprs(axes.begin(), axes.end())) &&
      !intersects(entry.operand(0).free_indices(), axes)) {
    return entry.operand(0);
  }
  constexpr std::int64_t largest_filled_table = 4096;
  if (const auto count = constant_size(shape);
      entry.number() && count <= largest_filled_table && count) {
    return literal(std::move(shape), std::vector<Number>(*count, *entry.number()), entry.dtype());
  }
  return Expr::intern({.op = Op::component_tensor,
                       .dtype = entry.dtype(),
                       .operands = {entry},
                       .shape = std::move(shape),
                       .indices = axes});
}

Expr intermediate(const Indices& axes, const Expr& entry, Storage storage, std::string name) {
  require_binder("an array's entry", axes, entry);
  if (axes.empty()) return entry;
  return Expr::intern({.op = Op::intermediate,
                       .dtype = entry.dtype(),
                       .operands = {entry},
                       .shape = extents_of(axes),
                       .indices = axes,
                       .storage = storage,
                       .symbol = std::make_shared<const Symbol>(Symbol{std::move(name)})});
}

Expr list_tensor(const Exprs& items) {
  if (items.empty()) throw InputError("list_tensor(): expected at least one item");
  Shape shape = items.front().shape();
  const auto extents = constant_extents(shape);
  if (!extents) throw UnsupportedError("list_tensor(): an item has a run-time extent");
  Exprs entries;
  for (const Expr& item : items) {
    if (item.shape() != shape) {
      throw InputError(fmt::format("list_tensor(): shapes {} and {} differ", to_string(shape),
                                   to_string(item.shape())));
    }
    for (Grid grid{*extents}; !grid.done(); grid.advance()) {
      entries.push_back(indexed(item, Exprs(grid.point().begin(), grid.point().end())));
    }
  }
  shape.insert(shape.begin(), items.size());
  return list_tensor(std::move(shape), std::move(entries));
}

Expr list_tensor(Shape shape, Exprs entries) {
  shape = checked_shape(std::move(shape));
  require_entries("list_tensor()", shape, entries.size());
  if (shape.empty()) return entries.front();
  // An entry in the dtype common to all so far, and not a number if any is not.
  Expr widest = entries.empty() ? Expr{} : entries.front();
  for (const Expr& entry : entries) {
    require_binder("list_tensor()", {}, entry);
    widest = cast(widest.number() ? entry : widest, common_dtype(widest, entry));
  }
  const DType dtype = widest.dtype();
  std::vector<Number> numbers;
  for (Expr& entry : entries) {
    entry = cast(entry, dtype);
    if (const auto number = entry.number()) numbers.push_back(*number);
  }
  if (numbers.size() == entries.size()) return literal(std::move(shape), std::move(numbers), dtype);
  return Expr::intern({.op = Op::list_tensor,
                       .dtype = dtype,
                       .operands = std::move(entries),
                       .shape = std::move(shape)});
}

Expr index_sum(const Indices& indices, const Expr& term) {
  require_binder("index_sum()", indices, term);
  const DType dtype = std::max(term.dtype(), DType::int32);
  Indices summed;
  Expr repeats = literal(1.0, dtype);
  for (const Index& index : indices) {
    // A run-time extent may be zero, and an empty sum is zero even if its term is not finite.
    if (index.extent().is_zero()) return zeros({}, dtype);
    if (term.depends_on(index) || !index.extent().number()) {
      summed.push_back(index);
    } else {
      repeats = repeats * cast(index.extent(), dtype);
    }
  }
  if (summed.empty() || term.is_zero()) return repeats * term;
  return repeats * Expr::intern({.op = Op::index_sum,
                                 .dtype = dtype,
                                 .operands = {cast(term, dtype)},
                                 .indices = std::move(summed)});
}

Expr scatter(const Shape& shape, const Indices& indices, const Exprs& subscripts,
             const Expr& term) {
  require_binder("scatter()", indices, term);
  const DType dtype = std::max(term.dtype(), DType::int32);
  if (shape.empty()) return index_sum(indices, term);
  Exprs operands = indexed(variable("the scatter's result", shape), subscripts).operands();
  operands.front() = cast(term, dtype);
  return Expr::intern({.op = Op::scatter,
                       .dtype = dtype,
                       .operands = std::move(operands),
                       .shape = checked_shape(shape),
                       .indices = indices.empty() ? Indices{Index{1}} : indices});
}

void require_binder(std::string_view what, const Indices& indices, const Expr& body) {
  if (!body.is_scalar()) {
    throw InputError(
        fmt::format("{}: expected a scalar, found shape {}", what, to_string(body.shape())));
  }
  for (const Index& index : indices) {
    if (std::ranges::count(indices, index) > 1) {
      throw InputError(fmt::format("{}: the index {} is given twice", what, index.name()));
    }
  }
}

Indices indices_for(const Shape& shape) {
  Indices indices;
  for (const Expr& extent : shape) indices.emplace_back(extent);
  return indices;
}

Shape extents_of(const Indices& indices) {
  Shape shape;
  for (const Index& index : indices) shape.push_back(index.extent());
  return shape;
}

Expr checked_extent(const Expr& extent) {
  const auto is_allowed = [](const Expr& node) {
    if (node.op() == Op::less || node.op() == Op::conditional) return true;
    if (!is_integer(node.dtype()) || !node.is_scalar()) return false;
    if (is_run_time_size(node)) return true;
    if (node.op() == Op::floor_divide) return node.operand(1).as_integer() > 0;
    return node.op() == Op::literal || node.op() == Op::add || node.op() == Op::negate ||
           node.op() == Op::multiply;
  };
  const auto value = extent.as_integer();
  if (value
          ? *value < 0
          : !is_integer(extent.dtype()) || !std::ranges::all_of(post_order({extent}), is_allowed)) {
    throw InputError(
        fmt::format("an extent must be a non-negative integer made of numbers and sizes, not {}",
                    describe(extent)));
  }
  return cast(extent, DType::int64);
}

Expr clamped_extent(const Expr& extent) {
  const auto subtracts = [](const Expr& node) {
    return node.op() == Op::negate || node.as_integer().value_or(0) < 0;
  };
  return std::ranges::any_of(post_order({extent}), subtracts) ? conditional(extent < 0, 0, extent)
                                                              : extent;
}

std::optional<std::vector<std::int64_t>> constant_extents(const Shape& shape) {
  std::vector<std::int64_t> extents;
  for (const Expr& extent : shape) {
    const auto value = extent.as_integer();
    if (!value) return std::nullopt;
    extents.push_back(*value);
  }
  return extents;
}

std::optional<std::int64_t> constant_size(const Shape& shape) {
  std::int64_t count = 1;
  for (const Expr& extent : shape) {
    const auto value = extent.as_integer();
    if (!value) return std::nullopt;
    if (__builtin_mul_overflow(count, *value, &count)) {
      count = std::numeric_limits<std::int64_t>::max();
    }
  }
  return count;
}

void require_table_size(const Shape& shape) {
  if (constant_size(shape) > max_table_size) {
    throw UnsupportedError(fmt::format("a table of shape {} is past the limit of {} entries",
                                       to_string(shape), max_table_size));
  }
}

}  // namespace gemcut::gem
