// Constructors of arithmetic, comparisons and conditionals. They check, promote and fold.
//
// They work entry by entry: operands have one shape, except that a scalar may multiply or divide a
// tensor, or be the condition that picks between two. Operands are promoted to a common dtype, in
// which a scalar literal takes the other operand's precision. `0 * x` is 0 whatever x holds.
#pragma once

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

/// A cast may lower the precision but not the kind: boolean, integer, real, complex.
Expr cast(const Expr& a, DType dtype);

/// A real scalar as an integer, rounded towards zero. A NaN, or a value out of range, gives the
/// lowest integer.
Expr truncate(const Expr& a, DType dtype);

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
/// True division: integers are promoted to float64.
Expr operator/(const Expr& a, const Expr& b);
Expr floor_divide(const Expr& a, const Expr& b);
/// What `floor_divide` leaves: it has the sign of b, and is 0 where b is 0.
Expr floor_remainder(const Expr& a, const Expr& b);

/// Of two real, integer or boolean scalars. A NaN wins.
Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);

Expr conj(const Expr& a);
Expr real(const Expr& a);
Expr imag(const Expr& a);

/// `fabs` of a complex number is its modulus, a real.
Expr call(Function function, const Exprs& arguments);
inline Expr pow(const Expr& base, const Expr& exponent) {
  return call(Function::pow, {base, exponent});
}

/// Of a scalar, as products, by repeated squaring.
Expr whole_power(const Expr& base, std::int64_t exponent);

Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
inline Expr operator>(const Expr& a, const Expr& b) { return b < a; }
inline Expr operator>=(const Expr& a, const Expr& b) { return b <= a; }
Expr equal(const Expr& a, const Expr& b);

Expr logical_and(const Expr& a, const Expr& b);
Expr logical_or(const Expr& a, const Expr& b);
Expr logical_not(const Expr& a);
Expr conditional(const Expr& condition, const Expr& then, const Expr& otherwise);

/// The dtype to which an operation on the two is promoted.
DType common_dtype(const Expr& a, const Expr& b);

/// The Kronecker delta of two integers.
Expr delta(const Expr& i, const Expr& j, DType dtype = DType::float64);

/// The sum of `terms` from left to right; `dtype` is that of an empty sum.
Expr sum_of(const Exprs& terms, DType dtype = DType::float64);

}  // namespace gemcut::gem
