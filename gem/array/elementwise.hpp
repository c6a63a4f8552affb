// Operations entry by entry, with NumPy's broadcasting and promotion.
//
// As everywhere in gem, a product with the constant 0 is 0 even beside a NaN, and the overflow of
// integers is undefined.
#pragma once

#include <gemcut/gem/array/array.hpp>

namespace gemcut::arrays {

/// As `numpy.result_type`.
DType result_type(const Arrays& arrays);
/// The same, but float64 in place of booleans and integers.
DType floating_type(const Arrays& arrays);

/// Any conversion. Towards integers it truncates, and towards reals it drops the imaginary part.
Array astype(const Array& a, DType dtype);

Array broadcast_to(const Array& a, const Shape& shape);

/// Of booleans, `+` is "or" and `*` is "and".
Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array operator-(const Array& a);
/// True division.
Array operator/(const Array& a, const Array& b);
/// Rounded down. For integers, both this and `%` are 0 where b is 0.
Array floor_divide(const Array& a, const Array& b);
/// What `floor_divide` leaves, with the sign of b.
Array operator%(const Array& a, const Array& b);
/// An integer to a negative integer power is refused, and so the exponent must be a constant.
Array pow(const Array& a, const Array& b);

Array operator<(const Array& a, const Array& b);
Array operator<=(const Array& a, const Array& b);
Array operator==(const Array& a, const Array& b);
Array operator!=(const Array& a, const Array& b);
inline Array operator>(const Array& a, const Array& b) { return b < a; }
inline Array operator>=(const Array& a, const Array& b) { return b <= a; }

/// Any number but 0 counts as true.
Array operator&&(const Array& a, const Array& b);
Array operator||(const Array& a, const Array& b);
Array operator!(const Array& a);
/// In a lambda, a branch may have a subscript that is out of bounds where it is not taken.
Array where(const Array& condition, const Array& then, const Array& otherwise);

/// A NaN wins.
Array minimum(const Array& a, const Array& b);
Array maximum(const Array& a, const Array& b);

Array abs(const Array& a);
Array conj(const Array& a);
Array real(const Array& a);
Array imag(const Array& a);
Array isnan(const Array& a);
Array isinf(const Array& a);
Array isfinite(const Array& a);
Array signbit(const Array& a);

/// The functions of C99's <math.h>, with its meanings. Integers are promoted to float64.
Array call(gem::Function function, const Arrays& arguments);
inline Array sqrt(const Array& a) { return call(gem::Function::sqrt, {a}); }
inline Array cbrt(const Array& a) { return call(gem::Function::cbrt, {a}); }
inline Array exp(const Array& a) { return call(gem::Function::exp, {a}); }
inline Array exp2(const Array& a) { return call(gem::Function::exp2, {a}); }
inline Array expm1(const Array& a) { return call(gem::Function::expm1, {a}); }
inline Array log(const Array& a) { return call(gem::Function::log, {a}); }
inline Array log2(const Array& a) { return call(gem::Function::log2, {a}); }
inline Array log10(const Array& a) { return call(gem::Function::log10, {a}); }
inline Array log1p(const Array& a) { return call(gem::Function::log1p, {a}); }
inline Array logb(const Array& a) { return call(gem::Function::logb, {a}); }
inline Array sin(const Array& a) { return call(gem::Function::sin, {a}); }
inline Array cos(const Array& a) { return call(gem::Function::cos, {a}); }
inline Array tan(const Array& a) { return call(gem::Function::tan, {a}); }
inline Array asin(const Array& a) { return call(gem::Function::asin, {a}); }
inline Array acos(const Array& a) { return call(gem::Function::acos, {a}); }
inline Array atan(const Array& a) { return call(gem::Function::atan, {a}); }
inline Array sinh(const Array& a) { return call(gem::Function::sinh, {a}); }
inline Array cosh(const Array& a) { return call(gem::Function::cosh, {a}); }
inline Array tanh(const Array& a) { return call(gem::Function::tanh, {a}); }
inline Array asinh(const Array& a) { return call(gem::Function::asinh, {a}); }
inline Array acosh(const Array& a) { return call(gem::Function::acosh, {a}); }
inline Array atanh(const Array& a) { return call(gem::Function::atanh, {a}); }
inline Array erf(const Array& a) { return call(gem::Function::erf, {a}); }
inline Array erfc(const Array& a) { return call(gem::Function::erfc, {a}); }
inline Array lgamma(const Array& a) { return call(gem::Function::lgamma, {a}); }
inline Array tgamma(const Array& a) { return call(gem::Function::tgamma, {a}); }
inline Array fabs(const Array& a) { return call(gem::Function::fabs, {a}); }
inline Array ceil(const Array& a) { return call(gem::Function::ceil, {a}); }
inline Array floor(const Array& a) { return call(gem::Function::floor, {a}); }
inline Array rint(const Array& a) { return call(gem::Function::rint, {a}); }
inline Array round(const Array& a) { return call(gem::Function::round, {a}); }
inline Array trunc(const Array& a) { return call(gem::Function::trunc, {a}); }
inline Array atan2(const Array& a, const Array& b) { return call(gem::Function::atan2, {a, b}); }
inline Array hypot(const Array& a, const Array& b) { return call(gem::Function::hypot, {a, b}); }
inline Array copysign(const Array& a, const Array& b) {
  return call(gem::Function::copysign, {a, b});
}
inline Array fdim(const Array& a, const Array& b) { return call(gem::Function::fdim, {a, b}); }
inline Array fmax(const Array& a, const Array& b) { return call(gem::Function::fmax, {a, b}); }
inline Array fmin(const Array& a, const Array& b) { return call(gem::Function::fmin, {a, b}); }
inline Array fmod(const Array& a, const Array& b) { return call(gem::Function::fmod, {a, b}); }
inline Array nextafter(const Array& a, const Array& b) {
  return call(gem::Function::nextafter, {a, b});
}
inline Array remainder(const Array& a, const Array& b) {
  return call(gem::Function::remainder, {a, b});
}
inline Array fma(const Array& a, const Array& b, const Array& c) {
  return call(gem::Function::fma, {a, b, c});
}
inline Array nearbyint(const Array& a) { return rint(a); }
inline Array lrint(const Array& a) { return astype(rint(a), DType::int64); }
inline Array lround(const Array& a) { return astype(round(a), DType::int64); }
/// Of 0, an infinity or a NaN it is the lowest int32.
inline Array ilogb(const Array& a) { return astype(logb(a), DType::int32); }
/// The exponents are integers, and take no part in promotion.
Array ldexp(const Array& a, const Array& exponents);
inline Array scalbn(const Array& a, const Array& exponents) { return ldexp(a, exponents); }
/// The mantissas and the exponents.
std::pair<Array, Array> frexp(const Array& a);
/// The fractional parts and the whole ones.
std::pair<Array, Array> modf(const Array& a);

}  // namespace gemcut::arrays
