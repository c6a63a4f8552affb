// Tensor algebra, functions and conditions.
#include <cmath>

#include <fmt/core.h>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/impero/rewrite.hpp>

namespace gemcut::forms {
namespace {

using gem::Indices;
using Matrix = std::vector<gem::Exprs>;

int square_size(const char* operation, const Expr& a) {
  require_shape(a.rank() == 2 && a.shape()[0] == a.shape()[1], operation, "a square matrix", a);
  return a.shape()[0];
}

[[noreturn]] void refuse_shapes(const char* operation, const char* fault, const Expr& a,
                                const Expr& b) {
  throw InputError(fmt::format("{}: shapes {} and {} {}", operation,
                               gem::to_string(a.value().shape()), gem::to_string(b.value().shape()),
                               fault));
}

/// The square matrix whose entries are `entry(row, column)`.
template <class Entry>
Expr tabulated(int size, Entry entry) {
  gem::Exprs entries;
  for (int k = 0; k < size * size; ++k) entries.push_back(entry(k / size, k % size));
  return Expr{gem::list_tensor({size, size}, std::move(entries))};
}

Matrix entries_of(const char* operation, const Expr& a) {
  constexpr int largest = 6;  // Expansion by minors takes factorial time.
  const int size = square_size(operation, a);
  require_shape(size <= largest, operation, "a matrix of at most 6 rows", a);
  Matrix rows(size);
  for (int k = 0; k < size * size; ++k) rows[k / size].push_back(a.value()(k / size, k % size));
  return rows;
}

gem::Expr determinant(const Matrix& a);

gem::Expr cofactor(Matrix a, int row, int column) {
  a.erase(a.begin() + row);
  for (gem::Exprs& entries : a) entries.erase(entries.begin() + column);
  return (row + column) % 2 == 0 ? determinant(a) : -determinant(a);
}

gem::Expr determinant(const Matrix& a) {
  gem::Expr total = a.empty() ? 1.0 : 0.0;
  for (int column = 0; column < std::ssize(a); ++column) {
    total = total + a[0][column] * cofactor(a, 0, column);
  }
  return total;
}

bool is_tall(const Expr& a) { return a.rank() == 2 && a.shape()[0] > a.shape()[1]; }

const gem::Expr& scalar(const char* operation, const Expr& a) {
  require_shape(a.rank() == 0, operation, "a scalar", a);
  return a.value();
}

}  // namespace

Expr inner(const Expr& a, const Expr& b) {
  if (a.shape() != b.shape()) refuse_shapes("inner()", "differ", a, b);
  return dot(a, conj(b), a.rank());
}

Expr dot(const Expr& a, const Expr& b, int count) {
  if (a.rank() == 0 && b.rank() == 0) return {a.value() * b.value(), free_indices_of({a, b})};
  const gem::Shape &left = a.value().shape(), &right = b.value().shape();
  if (count < 0 || count > std::min(a.rank(), b.rank()) ||
      !std::equal(left.end() - count, left.end(), right.begin())) {
    refuse_shapes("dot()", "do not meet", a, b);
  }
  const Indices first = gem::indices_for({left.begin(), left.end() - count});
  const Indices summed = gem::indices_for({right.begin(), right.begin() + count});
  const Indices last = gem::indices_for({right.begin() + count, right.end()});
  const gem::Expr product = gem::indexed(a.value(), gem::concatenate(first, summed)) *
                            gem::indexed(b.value(), gem::concatenate(summed, last));
  return {gem::component_tensor(gem::concatenate(first, last), gem::index_sum(summed, product)),
          free_indices_of({a, b})};
}

Expr outer(const Expr& a, const Expr& b) { return dot(conj(a), b, 0); }

Expr cross(const Expr& a, const Expr& b) {
  for (const Expr& e : {a, b}) {
    require_shape(e.shape() == std::vector{3}, "cross()", "shape (3,)", e);
  }
  const auto minor = [&](int i, int j) {
    return a.value()(i) * b.value()(j) - a.value()(j) * b.value()(i);
  };
  return {gem::list_tensor({minor(1, 2), minor(2, 0), minor(0, 1)}), free_indices_of({a, b})};
}

Expr perp(const Expr& a) {
  require_shape(a.shape() == std::vector{2}, "perp()", "shape (2,)", a);
  return as_vector({-a[1], a[0]});
}

Expr transpose(const Expr& a) {
  require_shape(a.rank() == 2, "transpose()", "a matrix", a);
  const Indices axes = gem::indices_for(a.value().shape());
  return {gem::component_tensor({axes[1], axes[0]}, gem::indexed(a.value(), axes)),
          a.free_indices()};
}

Expr tr(const Expr& a) {
  const Index i{square_size("tr()", a)};
  return a(i, i);
}

Expr sym(const Expr& a) {
  square_size("sym()", a);
  return (a + transpose(a)) / 2;
}

Expr skew(const Expr& a) {
  square_size("skew()", a);
  return (a - transpose(a)) / 2;
}

Expr dev(const Expr& a) {
  const int size = square_size("dev()", a);
  gem::Expr trace;
  for (int i = 0; i < size; ++i) trace = trace + a.value()(i, i);
  return tabulated(
      size, [&](int i, int j) { return a.value()(i, j) - (i == j ? trace * (1.0 / size) : 0.0); });
}

Expr det(const Expr& a) {
  if (a.rank() == 0) return a;
  if (!is_tall(a)) return Expr{determinant(entries_of("det()", a))};
  if (a.shape() != std::vector{3, 2}) return sqrt(det(dot(transpose(a), a)));
  // The Gram determinant of a thin triangle cancels twice as many digits as this does.
  const Expr normal = cross(transpose(a)[0], transpose(a)[1]);
  return sqrt(dot(normal, normal));
}

Expr inv(const Expr& a) {
  if (a.rank() == 0) return 1 / a;
  if (is_tall(a)) return dot(inv(dot(transpose(a), a)), transpose(a));
  square_size("inv()", a);
  return Expr{transpose(cofac(a)).value() * (1 / det(a).value())};
}

Expr cofac(const Expr& a) {
  const Matrix entries = entries_of("cofac()", a);
  return tabulated(static_cast<int>(entries.size()),
                   [&](int i, int j) { return cofactor(entries, i, j); });
}

Expr conj(const Expr& a) { return {gem::conj(a.value()), a.free_indices()}; }
Expr real(const Expr& a) { return {gem::real(a.value()), a.free_indices()}; }
Expr imag(const Expr& a) { return {gem::imag(a.value()), a.free_indices()}; }
Expr abs(const Expr& a) { return {gem::call(gem::Function::fabs, {a.value()}), a.free_indices()}; }
Expr sign(const Expr& a) { return conditional(eq(a, 0), 0, conditional(a < 0, -1, 1)); }

Expr apply(gem::Function function, const Exprs& arguments) {
  const std::string name = fmt::format("{}()", name_of(function));
  gem::Exprs values;
  for (const Expr& argument : arguments) values.push_back(scalar(name.c_str(), argument));
  return {gem::call(function, values), free_indices_of(arguments)};
}

/// From DLMF 10.4.1, 10.27.1 and 10.27.3.
Expr bessel(gem::Function kind, double order, const Expr& x) {
  if (order >= 0 || order != std::round(order)) return apply(kind, {order, x});
  const bool alternates = kind == gem::Function::bessel_j || kind == gem::Function::bessel_y;
  return (alternates && std::fmod(order, 2) != 0 ? -1 : 1) * apply(kind, {-order, x});
}

Condition operator<(const Expr& a, const Expr& b) {
  return {scalar("comparison", a) < scalar("comparison", b), free_indices_of({a, b})};
}
Condition operator<=(const Expr& a, const Expr& b) {
  return {scalar("comparison", a) <= scalar("comparison", b), free_indices_of({a, b})};
}
Condition eq(const Expr& a, const Expr& b) {
  return {gem::equal(scalar("comparison", a), scalar("comparison", b)), free_indices_of({a, b})};
}
Condition operator!(const Condition& a) { return {gem::logical_not(a.value), a.indices}; }
Condition operator&&(const Condition& a, const Condition& b) {
  return {gem::logical_and(a.value, b.value), gem::unite(a.indices, b.indices)};
}
Condition operator||(const Condition& a, const Condition& b) {
  return {gem::logical_or(a.value, b.value), gem::unite(a.indices, b.indices)};
}

Expr conditional(const Condition& condition, const Expr& then, const Expr& otherwise) {
  return {gem::conditional(condition.value, then.value(), otherwise.value()),
          gem::unite(condition.indices, free_indices_of({then, otherwise}))};
}

}  // namespace gemcut::forms
