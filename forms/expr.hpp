// Expressions of the form language: the value of something at a point of a mesh.
//
// An expression is a gem graph whose variables are terminals (terminal.hpp). Every operator,
// derivatives included, is applied at once. The scalar type is chosen when a form is compiled, so
// until then functions count as complex.
#pragma once

#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::forms {

/// For index notation: `Index i{3}`. One that occurs twice in a product is summed over.
using gem::Index;

/// Of an interior facet.
enum class Side : std::uint8_t { none, plus, minus };

class Expr {
 public:
  Expr(double value) : value_(value) {}
  template <std::integral T>
  Expr(T value) : value_(static_cast<double>(value)) {}
  Expr(gem::Complex value) : value_(value) {}
  explicit Expr(gem::Expr value) : value_(std::move(value)) {}
  /// With free indices that `value` may lack.
  Expr(gem::Expr value, const gem::Indices& indices);

  const gem::Expr& value() const { return value_; }
  std::vector<int> shape() const;
  int rank() const { return static_cast<int>(value_.shape().size()); }

  /// As written, in order of creation. The value may have fewer: `as_vector({1, 1})[i]` folds to 1,
  /// yet its square is a sum of two terms.
  gem::Indices free_indices() const;

  /// The part at these leading subscripts, which are numbers or indices.
  template <class... Subscripts>
  Expr operator()(const Subscripts&... subscripts) const {
    return at({gem::Expr(subscripts)...});
  }
  Expr operator[](const gem::Expr& subscript) const { return at({subscript}); }
  Expr at(const gem::Exprs& subscripts) const;

 private:
  gem::Expr value_;
  gem::Indices folded_;
};

using Exprs = std::vector<Expr>;

gem::Indices free_indices_of(const Exprs& operands);

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
/// A scalar times anything, or a matrix times a vector or a matrix.
Expr operator*(const Expr& a, const Expr& b);
/// By a scalar.
Expr operator/(const Expr& a, const Expr& b);

/// Stacks items of one shape along a new first axis.
Expr as_vector(const Exprs& items);
Expr as_matrix(const std::vector<Exprs>& rows);
/// The tensor whose entry at `axes` is `entry`.
Expr as_tensor(const Expr& entry, const gem::Indices& axes);
/// An explicit sum over free indices.
Expr sum(const gem::Indices& indices, const Expr& term);

Expr zero(const std::vector<int>& shape = {});
Expr identity(int size);
/// The Levi-Civita symbol, with `size` axes.
Expr permutation_symbol(int size);

/// Throws unless `holds`, as in "det(): expected a matrix, found shape (3,)".
void require_shape(bool holds, const char* operation, const char* expected, const Expr& found);

}  // namespace gemcut::forms
