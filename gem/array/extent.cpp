// Arithmetic on extents.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

bool is_plainly_natural(const Expr& integer) {
  const Affine affine{integer};
  return affine.constant >= 0 && std::ranges::all_of(affine.terms, [](const auto& term) {
           const Expr& atom = term.first;
           const bool halves = atom.op() == Op::floor_divide && atom.operand(1).as_integer() > 0;
           return term.second > 0 && (is_run_time_size(atom) || atom.op() == Op::index ||
                                      (halves && is_plainly_natural(atom.operand(0))));
         });
}

std::optional<Expr> extreme_of_atom(const Expr& atom, bool highest) {
  if (is_run_time_size(atom)) return atom;
  if (atom.op() == Op::index) return highest ? atom.index().extent() - 1 : Expr{0};
  if (atom.op() == Op::cast && is_integer(atom.operand(0).dtype())) {
    return extreme_of(atom.operand(0), highest);
  }
  if (atom.op() == Op::floor_divide && atom.operand(1).as_integer() > 0) {
    const auto dividend = extreme_of(atom.operand(0), highest);
    return dividend ? std::optional{floor_divide(*dividend, atom.operand(1))} : std::nullopt;
  }
  if (atom.op() == Op::conditional) {
    const auto a = extreme_of(atom.operand(1), highest);
    const auto b = extreme_of(atom.operand(2), highest);
    return a && b ? std::optional{highest ? greater(*a, *b) : lesser(*a, *b)} : std::nullopt;
  }
  if (const Expr& array = array_of(atom); array.op() == Op::variable && array.symbol().bound) {
    return highest ? *array.symbol().bound - 1 : Expr{0};
  }
  if (const auto entry = index_arithmetic(atom)) return extreme_of(*entry, highest);
  const auto range = range_of(atom);
  return range ? std::optional<Expr>{highest ? range->high : range->low} : std::nullopt;
}

}  // namespace

Expr simplified(const Expr& integer) { return Affine{cast(integer, DType::int64)}.to_expr(); }

Shape quasi_affine(Shape shape) {
  for (Expr& extent : shape) {
    extent = simplified(checked_extent(extent));
    for (const Expr& node : post_order({extent})) {
      if (node.op() == Op::multiply && !node.operand(0).number()) {
        throw UnsupportedError(fmt::format("the extent {} multiplies two sizes", describe(extent)));
      }
    }
  }
  return shape;
}

Expr lesser(const Expr& a, const Expr& b) {
  if (is_plainly_natural(b - a)) return a;
  return is_plainly_natural(a - b) ? b : minimum(a, b);
}

Expr greater(const Expr& a, const Expr& b) {
  if (is_plainly_natural(b - a)) return b;
  return is_plainly_natural(a - b) ? a : maximum(a, b);
}

Expr as_extent(const Expr& integer) {
  const Expr extent = simplified(integer);
  return extent.number() ? greater(extent, 0) : extent;
}

bool same_extent(const Expr& a, const Expr& b) {
  if (a == b || simplified(a - b).is_zero()) return true;
  std::vector<std::int64_t> corners{0};
  for (const Expr& node : post_order({a, b})) {
    if (const auto value = node.as_integer()) corners.push_back(std::abs(*value));
  }
  const Exprs sizes = variables_in({a, b});
  constexpr std::uint64_t samples = 256;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    Values values;
    for (const Expr& variable : sizes) {
      const std::uint64_t bits = mix(sample, values.size());
      const std::uint64_t spread = sample % 2 == 0 ? 4 : 1000;
      const auto offset = static_cast<std::int64_t>((bits >> 32) % spread) - 1;
      values[variable.symbol().name] = {std::abs(corners[bits % corners.size()] + offset)};
    }
    if (evaluate_extent(a, values) != evaluate_extent(b, values)) return false;
  }
  return true;
}

Shape broadcast(std::string_view operation, const Shape& a, const Shape& b) {
  Shape shape = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto extent = shape.rbegin();
  for (auto other = shorter.rbegin(); other != shorter.rend(); ++other, ++extent) {
    if (other->is_filled_with(1)) continue;
    if (!extent->is_filled_with(1) && !same_extent(*extent, *other)) {
      throw InputError(fmt::format("{}: shapes {} and {} do not broadcast", operation, to_string(a),
                                   to_string(b)));
    }
    if (extent->is_filled_with(1) || other->tree_size() < extent->tree_size()) *extent = *other;
  }
  return shape;
}

Exprs broadcast_subscripts(const Shape& shape, const Indices& axes) {
  Exprs subscripts(axes.end() - std::ssize(shape), axes.end());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].is_filled_with(1)) subscripts[axis] = 0;
  }
  return subscripts;
}

std::optional<Expr> extreme_of(const Expr& integer, bool highest) {
  constexpr std::uint32_t largest_analysed = 256;
  if (integer.tree_size() > largest_analysed) return std::nullopt;
  const Affine affine{integer};
  Expr total = affine.constant;
  for (const auto& [atom, coefficient] : affine.terms) {
    const auto extreme = extreme_of_atom(atom, highest == (coefficient > 0));
    if (!extreme) return std::nullopt;
    total = total + Expr{coefficient} * *extreme;
  }
  return simplified(total);
}

std::size_t checked_axis(std::string_view operation, int axis, std::size_t rank) {
  const auto count = static_cast<int>(rank);
  if (axis < -count || axis >= count) {
    throw InputError(fmt::format("{}: there is no axis {} among {}", operation, axis, rank));
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

}  // namespace gemcut::arrays
