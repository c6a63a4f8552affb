// Tensor algebra, functions and conditions, with the meanings that UFL gives them.
#pragma once

#include <gemcut/forms/expr.hpp>

namespace gemcut::forms {

/// Over all axes. It conjugates `b`.
Expr inner(const Expr& a, const Expr& b);
/// Over the last `count` axes of `a` and the first of `b`. It conjugates neither.
Expr dot(const Expr& a, const Expr& b, int count = 1);
/// It conjugates `a`.
Expr outer(const Expr& a, const Expr& b);
Expr cross(const Expr& a, const Expr& b);
/// A vector in the plane, turned a quarter anticlockwise.
Expr perp(const Expr& a);

Expr transpose(const Expr& a);
Expr tr(const Expr& a);
Expr sym(const Expr& a);
Expr skew(const Expr& a);
Expr dev(const Expr& a);
/// Of a tall matrix, these two give sqrt(det(A^T A)) and the left inverse.
Expr det(const Expr& a);
Expr inv(const Expr& a);
Expr cofac(const Expr& a);

Expr conj(const Expr& a);
Expr real(const Expr& a);
Expr imag(const Expr& a);
Expr abs(const Expr& a);
Expr sign(const Expr& a);

/// A function of scalars, by its name in gem.
Expr apply(gem::Function function, const Exprs& arguments);

inline Expr sqrt(const Expr& a) { return apply(gem::Function::sqrt, {a}); }
inline Expr exp(const Expr& a) { return apply(gem::Function::exp, {a}); }
inline Expr ln(const Expr& a) { return apply(gem::Function::log, {a}); }
inline Expr sin(const Expr& a) { return apply(gem::Function::sin, {a}); }
inline Expr cos(const Expr& a) { return apply(gem::Function::cos, {a}); }
inline Expr tan(const Expr& a) { return apply(gem::Function::tan, {a}); }
inline Expr asin(const Expr& a) { return apply(gem::Function::asin, {a}); }
inline Expr acos(const Expr& a) { return apply(gem::Function::acos, {a}); }
inline Expr atan(const Expr& a) { return apply(gem::Function::atan, {a}); }
inline Expr sinh(const Expr& a) { return apply(gem::Function::sinh, {a}); }
inline Expr cosh(const Expr& a) { return apply(gem::Function::cosh, {a}); }
inline Expr tanh(const Expr& a) { return apply(gem::Function::tanh, {a}); }
inline Expr erf(const Expr& a) { return apply(gem::Function::erf, {a}); }
inline Expr atan2(const Expr& y, const Expr& x) { return apply(gem::Function::atan2, {y, x}); }
inline Expr pow(const Expr& a, const Expr& b) { return apply(gem::Function::pow, {a, b}); }
/// A whole exponent makes a polynomial, whose degree is known.
template <std::integral T, std::derived_from<Expr> Base = Expr>
Expr pow(const Base& a, T exponent) {
  return pow(a, Expr{gem::Expr{exponent}});
}

/// Bessel functions of a real `x`. A negative order must be whole.
Expr bessel(gem::Function kind, double order, const Expr& x);
inline Expr bessel_j(double order, const Expr& x) {
  return bessel(gem::Function::bessel_j, order, x);
}
inline Expr bessel_y(double order, const Expr& x) {
  return bessel(gem::Function::bessel_y, order, x);
}
inline Expr bessel_i(double order, const Expr& x) {
  return bessel(gem::Function::bessel_i, order, x);
}
inline Expr bessel_k(double order, const Expr& x) {
  return bessel(gem::Function::bessel_k, order, x);
}

/// A comparison of scalars, or several combined.
struct Condition {
  gem::Expr value;
  gem::Indices indices{};  ///< The free ones, as in Expr.
};

Condition operator<(const Expr& a, const Expr& b);
Condition operator<=(const Expr& a, const Expr& b);
inline Condition operator>(const Expr& a, const Expr& b) { return b < a; }
inline Condition operator>=(const Expr& a, const Expr& b) { return b <= a; }
Condition eq(const Expr& a, const Expr& b);
Condition operator!(const Condition& a);
inline Condition ne(const Expr& a, const Expr& b) { return !eq(a, b); }
Condition operator&&(const Condition& a, const Condition& b);
Condition operator||(const Condition& a, const Condition& b);

/// A NaN in the branch that is not taken never reaches the result.
Expr conditional(const Condition& condition, const Expr& then, const Expr& otherwise);
inline Expr min_value(const Expr& a, const Expr& b) { return conditional(a < b, a, b); }
inline Expr max_value(const Expr& a, const Expr& b) { return conditional(a > b, a, b); }

}  // namespace gemcut::forms
