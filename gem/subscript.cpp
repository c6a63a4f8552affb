// Quick facts about integer expressions.
#include <algorithm>
#include <cstdlib>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// Larger expressions are opaque, which bounds the recursion and the time taken here.
constexpr std::uint32_t largest_analysed = 256;

/// Larger numbers are opaque, so that no product or sum of them overflows.
bool is_moderate(double magnitude) { return std::abs(magnitude) < 0x1p52; }

void accumulate(const Expr& e, std::int64_t scale, Affine& sum) {
  const auto scaled = [&](const Expr& factor) -> std::optional<std::int64_t> {
    const auto value = factor.as_integer();
    if (!value || !is_moderate(double(*value) * double(scale))) return std::nullopt;
    return *value * scale;
  };
  const bool analysed = e.tree_size() <= largest_analysed;
  if (const auto value = scaled(e)) {
    sum.constant += *value;
  } else if (analysed && e.op() == Op::add) {
    for (const Expr& operand : e.operands()) accumulate(operand, scale, sum);
  } else if (analysed && e.op() == Op::negate) {
    accumulate(e.operand(0), -scale, sum);
  } else if (analysed && e.op() == Op::multiply && scaled(e.operand(0))) {
    accumulate(e.operand(1), *scaled(e.operand(0)), sum);
  } else {
    const auto found = std::ranges::find(sum.terms, e, &std::pair<Expr, std::int64_t>::first);
    if (found == sum.terms.end()) {
      sum.terms.emplace_back(e, scale);
    } else {
      found->second += scale;
    }
  }
}

std::optional<Range> range_below(const std::optional<Expr>& bound) {
  auto end = bound ? bound->as_integer() : std::nullopt;
  if (bound && bound->op() == Op::conditional && bound->operand(2).number() &&
      *bound == minimum(bound->operand(1), bound->operand(2))) {
    end = bound->operand(2).as_integer();
  }
  if (!end) return std::nullopt;
  return Range{0, std::max<std::int64_t>(*end - 1, 0)};
}

std::optional<Range> range_of_atom(const Expr& atom) {
  if (atom.op() == Op::index) return range_below(atom.index().extent());
  if (atom.op() == Op::cast && atom.dtype() == DType::int64 &&
      atom.operand(0).op() == Op::indexed) {
    return range_of_atom(atom.operand(0));
  }
  const Expr& array = array_of(atom);
  if (array.op() == Op::variable) return range_below(array.symbol().bound);
  if (array.op() != Op::literal || array.values().empty()) return std::nullopt;
  const auto [low, high] = std::ranges::minmax(
      array.values(), {}, [](const Number& n) { return std::get<std::int64_t>(n); });
  return Range{std::get<std::int64_t>(low), std::get<std::int64_t>(high)};
}

/// The indices that can be told from the value of `subscript`, as digits are from a number.
Indices determined_by(const Expr& subscript, const Indices& indices) {
  Affine affine{subscript};
  std::erase_if(affine.terms,
                [&](auto& term) { return !intersects(term.first.free_indices(), indices); });
  Indices digits;
  double span = 0;  // Of the digits so far.
  for (auto term = affine.terms.rbegin(); term != affine.terms.rend(); ++term) {
    const double weight = std::abs(double(term->second));
    if (term->first.op() != Op::index || weight <= span) return {};
    digits.push_back(term->first.index());
    const auto extent = digits.back().extent().as_integer();
    span += extent ? weight * double(*extent - 1) : 0x1p63;
  }
  return digits;
}

}  // namespace

Affine::Affine(const Expr& integer) {
  accumulate(integer, 1, *this);
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  std::ranges::sort(terms, [](const auto& a, const auto& b) {
    if (std::abs(a.second) != std::abs(b.second)) return std::abs(a.second) > std::abs(b.second);
    return precedes(a.first, b.first);
  });
}

Expr Affine::to_expr() const {
  Expr sum = 0;
  for (const auto& [atom, coefficient] : terms) {
    const Expr term = Expr{std::abs(coefficient)} * cast(atom, DType::int64);
    sum = coefficient < 0 ? sum - term : sum + term;
  }
  return sum + constant;
}

std::optional<std::int64_t> stride(const Expr& integer, const Index& index) {
  std::int64_t result = 0;
  for (const auto& [atom, coefficient] : Affine{integer}.terms) {
    if (!atom.depends_on(index)) continue;
    if (atom.op() != Op::index) return std::nullopt;
    result = coefficient;
  }
  return result;
}

Expr flat_offset(const Expr& access) {
  Expr offset = 0;
  const Shape& shape = array_of(access).shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    offset = offset * shape[axis] + access.operand(axis + 1);
  }
  return Affine{offset}.to_expr();
}

Expr flat_position(const Indices& indices) {
  Expr position = 0;
  for (const Index& index : indices) position = position * index.extent() + index;
  return position;
}

std::optional<Range> range_of(const Expr& integer) {
  const Affine affine{integer};
  Range total{affine.constant, affine.constant};
  for (const auto& [atom, coefficient] : affine.terms) {
    const auto range = range_of_atom(atom);
    if (!range || !is_moderate(double(range->low) * double(coefficient)) ||
        !is_moderate(double(range->high) * double(coefficient))) {
      return std::nullopt;
    }
    total.low += std::min(range->low * coefficient, range->high * coefficient);
    total.high += std::max(range->low * coefficient, range->high * coefficient);
  }
  return total;
}

std::optional<Expr> index_arithmetic(const Expr& access) {
  const Expr& array = array_of(access);
  if (array.op() != Op::intermediate || is_floating(array.dtype()) ||
      (array.storage() != Storage::automatic && array.storage() != Storage::inlined) ||
      array.tree_size() > largest_analysed ||
      std::ranges::any_of(post_order({array}), is_reduction)) {
    return std::nullopt;
  }
  return substitute(array.operand(0), matching(array.bound_indices(), subscripts_of(access)));
}

bool plainly_in_bounds(const Shape& shape, std::span<const Expr> subscripts) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Expr& subscript = subscripts[axis];
    if (subscript.op() == Op::index && subscript.index().extent() == shape[axis]) continue;
    const auto range = range_of(subscript);
    const auto extent = shape[axis].as_integer();
    if (!range || !extent || range->low < 0 || range->high >= *extent) return false;
  }
  return true;
}

bool may_be_out_of_bounds(const Expr& node) {
  return node.op() == Op::indexed &&
         !plainly_in_bounds(node.operand(0).shape(), subscripts_of(node));
}

bool plainly_injective(const Expr& access, const Indices& indices) {
  Indices unknown = indices;
  for (const Expr& subscript : subscripts_of(access)) {
    unknown = without(unknown, determined_by(subscript, indices));
  }
  return unknown.empty();
}

}  // namespace gemcut::gem
