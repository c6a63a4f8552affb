// Expressions of the form language: arithmetic and index notation.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>

namespace gemcut::forms {
namespace {

gem::Shape to_shape(const std::vector<int>& extents) { return {extents.begin(), extents.end()}; }

void require_same_indices(const char* operation, const Expr& a, const Expr& b) {
  const gem::Indices left = a.free_indices(), right = b.free_indices();
  // Any number has whichever indices the other term has.
  const bool is_number = (a.value().op() == gem::Op::literal && left.empty()) ||
                         (b.value().op() == gem::Op::literal && right.empty());
  if (!is_number && left != right) {
    throw InputError(fmt::format("{}: the terms have different free indices", operation));
  }
}

}  // namespace

void require_shape(bool holds, const char* operation, const char* expected, const Expr& found) {
  if (!holds) {
    throw InputError(fmt::format("{}: expected {}, found shape {}", operation, expected,
                                 gem::to_string(found.value().shape())));
  }
}

Expr::Expr(gem::Expr value, const gem::Indices& indices)
    : value_(std::move(value)), folded_(gem::without(indices, value_.free_indices())) {
  std::ranges::sort(folded_);
}

gem::Indices Expr::free_indices() const { return gem::unite(value_.free_indices(), folded_); }

gem::Indices free_indices_of(const Exprs& operands) {
  gem::Indices all;
  for (const Expr& operand : operands) all = gem::unite(all, operand.free_indices());
  return all;
}

std::vector<int> Expr::shape() const {
  const auto extents = *gem::constant_extents(value_.shape());
  return {extents.begin(), extents.end()};
}

Expr Expr::at(const gem::Exprs& subscripts) const {
  const gem::Shape& extents = value_.shape();
  require_shape(subscripts.size() <= extents.size(), "indexing", "an axis for each subscript",
                *this);
  gem::Indices seen = free_indices();
  gem::Indices repeated;
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis].op() != gem::Op::index) continue;
    const Index& index = subscripts[axis].index();
    require_shape(index.extent() == extents[axis], "indexing", "an axis as long as its index",
                  *this);
    (gem::contains(seen, index) ? repeated : seen).push_back(index);
  }
  const gem::Indices rest =
      gem::indices_for({extents.begin() + std::ssize(subscripts), extents.end()});
  gem::Exprs all = subscripts;
  all.append_range(rest);
  return sum(repeated, Expr{gem::component_tensor(rest, value_.at(all)), seen});
}

Expr operator-(const Expr& a) { return {-a.value(), a.free_indices()}; }

Expr operator+(const Expr& a, const Expr& b) {
  require_same_indices("sum", a, b);
  return {a.value() + b.value(), free_indices_of({a, b})};
}

Expr operator-(const Expr& a, const Expr& b) {
  require_same_indices("difference", a, b);
  return {a.value() - b.value(), free_indices_of({a, b})};
}

Expr operator*(const Expr& a, const Expr& b) {
  const gem::Indices repeated = gem::within(a.free_indices(), b.free_indices());
  if (a.rank() == 0 || b.rank() == 0) {
    return sum(repeated, {a.value() * b.value(), free_indices_of({a, b})});
  }
  if (a.rank() != 2 || b.rank() > 2 || a.shape().back() != b.shape().front()) {
    throw InputError(
        fmt::format("product: shapes {} and {} do not multiply; see inner(), dot() and outer()",
                    gem::to_string(a.value().shape()), gem::to_string(b.value().shape())));
  }
  return sum(repeated, dot(a, b));
}

Expr operator/(const Expr& a, const Expr& b) {
  require_shape(b.rank() == 0, "quotient", "a scalar divisor", b);
  return {a.value() / b.value(), free_indices_of({a, b})};
}

Expr as_vector(const Exprs& items) {
  gem::Exprs values;
  for (const Expr& item : items) values.push_back(item.value());
  return {gem::list_tensor(values), free_indices_of(items)};
}

Expr as_matrix(const std::vector<Exprs>& rows) {
  Exprs items;
  for (const Exprs& row : rows) items.push_back(as_vector(row));
  return as_vector(items);
}

Expr as_tensor(const Expr& entry, const gem::Indices& axes) {
  return {gem::component_tensor(axes, entry.value()), gem::without(entry.free_indices(), axes)};
}

Expr sum(const gem::Indices& indices, const Expr& term) {
  if (indices.empty()) return term;
  const gem::Indices axes = gem::indices_for(term.value().shape());
  return {gem::component_tensor(axes, gem::index_sum(indices, gem::indexed(term.value(), axes))),
          gem::without(term.free_indices(), indices)};
}

Expr zero(const std::vector<int>& shape) { return Expr{gem::zeros(to_shape(shape))}; }

Expr identity(int size) {
  const gem::Shape shape{size, size};
  gem::require_table_size(shape);
  std::vector<double> entries;
  for (gem::Grid grid{{size, size}}; !grid.done(); grid.advance()) {
    entries.push_back(grid.point()[0] == grid.point()[1] ? 1 : 0);
  }
  return Expr{gem::literal(shape, entries)};
}

Expr permutation_symbol(int size) {
  constexpr int largest = 6;
  if (size < 1 || size > largest) {
    throw UnsupportedError(
        fmt::format("permutation_symbol(): the size must be from 1 to {}", largest));
  }
  std::vector<double> entries;
  for (gem::Grid grid{gem::Point(size, size)}; !grid.done(); grid.advance()) {
    const gem::Point& p = grid.point();
    int sign = 1;
    for (int j = 0; j < size; ++j) {
      for (int i = 0; i < j; ++i) sign *= int{p[i] < p[j]} - int{p[i] > p[j]};
    }
    entries.push_back(sign);
  }
  return Expr{gem::literal(gem::Shape(size, size), entries)};
}

}  // namespace gemcut::forms
