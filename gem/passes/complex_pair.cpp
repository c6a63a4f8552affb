// The formulas for roots, inverse functions and tanh are those of W. Kahan, "Branch cuts for
// complex elementary functions" (1987), which do not cancel.
#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/passes/complex_pair.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::gem {
namespace {

using enum Function;

Expr f(Function function, const Expr& x) { return call(function, Exprs{x}); }
Expr f(Function function, const Expr& x, const Expr& y) { return call(function, Exprs{x, y}); }

Pair choose(const Expr& condition, const Pair& a, const Pair& b) {
  return {conditional(condition, a.re, b.re), conditional(condition, a.im, b.im)};
}

Expr modulus(const Pair& z) { return z.im.is_zero() ? f(fabs, z.re) : f(hypot, z.re, z.im); }
Pair times_i(const Pair& z) { return {-z.im, z.re}; }
Pair over_i(const Pair& z) { return {z.im, -z.re}; }

Pair square_root(const Pair& z) {
  const Expr t = f(sqrt, 0.5 * f(fabs, z.re) + 0.5 * modulus(z));
  const Expr u = conditional(equal(t, 0), z.im, z.im / (2 * t));
  return choose(z.re < 0, {f(fabs, u), f(copysign, t, z.im)}, {t, u});
}

Pair exponential(const Pair& z) {
  return {f(exp, z.re) * f(cos, z.im), f(exp, z.re) * f(sin, z.im)};
}

Pair logarithm(const Pair& z) { return {f(log, modulus(z)), f(atan2, z.im, z.re)}; }

Pair hyperbolic_sine(const Pair& z) {
  return {f(sinh, z.re) * f(cos, z.im), f(cosh, z.re) * f(sin, z.im)};
}

Pair hyperbolic_cosine(const Pair& z) {
  return {f(cosh, z.re) * f(cos, z.im), f(sinh, z.re) * f(sin, z.im)};
}

Pair hyperbolic_tangent(const Pair& z) {
  const Expr t = f(tan, z.im);
  const Expr s = f(sinh, z.re);
  const Expr beta = 1 + t * t;
  const Expr denominator = 1 + beta * s * s;
  // Where the real part is 1 to the last digit, the quotient may be infinity over infinity.
  constexpr double saturated = 20;
  return {
      conditional(f(fabs, z.re) > saturated, f(tanh, z.re), beta * f(cosh, z.re) * s / denominator),
      t / denominator};
}

Pair inverse_sine_or_cosine(Function function, const Pair& z) {
  const Pair a = square_root({1 - z.re, -z.im});
  const Pair b = square_root({1 + z.re, z.im});
  const Expr imaginary = f(asinh, a.re * b.im - a.im * b.re);
  if (function == asin) return {f(atan2, z.re, (a * b).re), imaginary};
  return {2 * f(atan2, a.re, b.re), -imaginary};
}

Pair inverse_tangent(const Pair& z) {
  const Expr y = f(fabs, z.im);
  const Expr magnitude = 0.25 * f(log1p, 4 * y / (z.re * z.re + (y - 1) * (y - 1)));
  return {0.5 * f(atan2, 2 * z.re, (1 - y) * (1 + y) - z.re * z.re), f(copysign, magnitude, z.im)};
}

Pair power(const Pair& z, const Pair& w) {
  const Expr zero = zeros({}, z.re.dtype());
  return choose(equal(modulus(z), 0), {f(Function::pow, zero, w.re), zero},
                exponential(w * logarithm(z)));
}

}  // namespace

Pair operator+(const Pair& a, const Pair& b) { return {a.re + b.re, a.im + b.im}; }
Pair operator-(const Pair& a) { return {-a.re, -a.im}; }

Pair operator*(const Pair& a, const Pair& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Pair operator/(const Pair& a, const Pair& b) {
  if (b.im.is_zero()) return {a.re / b.re, a.im / b.re};
  // Scaled, so that the square of the divisor neither overflows nor underflows.
  const Expr scale = 1 / (f(fabs, b.re) + f(fabs, b.im));
  const Pair unit{b.re * scale, -b.im * scale};
  const Expr factor = scale / (unit.re * unit.re + unit.im * unit.im);
  return a * Pair{unit.re * factor, unit.im * factor};
}

Pair call(Function function, const Pair& a, const Pair& b) {
  const Expr zero = zeros({}, a.re.dtype());
  switch (function) {
    case fabs:
      return {modulus(a), zero};
    case sqrt:
      return square_root(a);
    case exp:
      return exponential(a);
    case log:
      return logarithm(a);
    case sin:
      return over_i(hyperbolic_sine(times_i(a)));
    case cos:
      return hyperbolic_cosine(times_i(a));
    case tan:
      return over_i(hyperbolic_tangent(times_i(a)));
    case asin:
    case acos:
      return inverse_sine_or_cosine(function, a);
    case atan:
      return inverse_tangent(a);
    case sinh:
      return hyperbolic_sine(a);
    case cosh:
      return hyperbolic_cosine(a);
    case tanh:
      return hyperbolic_tangent(a);
    case Function::pow:
      return power(a, b);
    default:
      if (!a.im.is_zero() || !b.im.is_zero()) refuse_complex(name_of(function));
      return {arity_of(function) == 1 ? f(function, a.re) : f(function, a.re, b.re), zero};
  }
}

}  // namespace gemcut::gem
