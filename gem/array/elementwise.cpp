// Operations entry by entry.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// Boolean, integer, real or complex.
int kind_of(DType dtype) { return (static_cast<int>(dtype) + 1) / 2; }

DType promoted(DType a, DType b) {
  return common_dtype(variable("a", {}, a), variable("b", {}, b));
}

Expr truth(const Expr& x) {
  return x.dtype() == DType::boolean ? x : logical_not(equal(x, zeros({}, x.dtype())));
}

Expr converted(const Expr& x, DType dtype) {
  if (dtype == DType::boolean) return truth(x);
  const Expr part = is_complex(dtype) ? x : real(x);
  return is_real(part.dtype()) && is_integer(dtype) ? truncate(part, dtype) : cast(part, dtype);
}

/// `formula` of the operands' entries, as they are.
template <class Formula>
Array map(std::string_view name, const Arrays& operands, Formula formula) {
  Shape shape;
  for (const Array& operand : operands) shape = broadcast(name, shape, operand.shape());
  const auto widest = std::ranges::find(operands, shape, &Array::shape);
  const Indices axes = widest != operands.end() ? widest->axes() : indices_for(shape);
  Exprs entries;
  for (const Array& operand : operands) {
    entries.push_back(operand.entry(broadcast_subscripts(operand.shape(), axes)));
  }
  return Array::from_entry(axes, formula(entries));
}

template <class Formula>
Array unary(const Array& a, Formula formula) {
  return map("", {a}, [&](const Exprs& x) { return formula(x.front()); });
}

Expr promote(const Array& operand, const Expr& entry, DType dtype) {
  if (operand.is_weak() && is_integer(dtype) &&
      convert(*entry.number(), dtype) != *entry.number()) {
    throw InputError(fmt::format("{} is out of range for {}", describe(entry), name_of(dtype)));
  }
  return cast(entry, dtype);
}

/// `formula` of the entries in their common dtype, or in `least` if that is of a higher kind.
template <class Formula>
Array binary(std::string_view name, const Array& a, const Array& b, Formula formula,
             DType least = DType::boolean) {
  DType dtype = result_type({a, b});
  if (kind_of(dtype) < kind_of(least)) dtype = least;
  return map(name, {a, b}, [&](const Exprs& x) {
    return formula(promote(a, x[0], dtype), promote(b, x[1], dtype));
  });
}

void refuse_booleans(std::string_view name, const Arrays& operands) {
  if (result_type(operands) == DType::boolean) {
    throw InputError(fmt::format("{}: expected numbers, found booleans", name));
  }
}

Expr f(Function function, const Exprs& x) { return gem::call(function, x); }

/// Whether what C's `fmod` leaves has the wrong sign.
Expr rounds_up(const Expr& rest, const Expr& y) {
  return logical_or(logical_and(rest < 0, 0 < y), logical_and(0 < rest, y < 0));
}

Expr integer_power(const Expr& base, const Expr& exponent) {
  if (exponent.as_integer().value_or(-1) < 0) {
    throw UnsupportedError("pow(): an integer's exponent must be a constant, and not negative");
  }
  return whole_power(base, *exponent.as_integer());
}

}  // namespace

DType result_type(const Arrays& arrays) {
  DType strong = DType::boolean;
  DType weak = DType::boolean;
  for (const Array& array : arrays) {
    DType& dtype = array.is_weak() ? weak : strong;
    if (array.dtype() != dtype) {
      dtype = dtype == DType::boolean ? array.dtype() : promoted(dtype, array.dtype());
    }
  }
  if (kind_of(weak) <= kind_of(strong)) return strong;
  return strong == DType::float32 ? DType::complex64 : weak;
}

DType floating_type(const Arrays& arrays) {
  const DType common = result_type(arrays);
  return is_floating(common) ? common : DType::float64;
}

Array astype(const Array& a, DType dtype) {
  if (a.dtype() == dtype && !a.is_weak()) return a;
  return unary(a, [&](const Expr& x) { return converted(x, dtype); });
}

Array broadcast_to(const Array& a, const Shape& shape) {
  if (!std::ranges::equal(broadcast("broadcast_to()", a.shape(), shape), shape, same_extent)) {
    throw InputError(fmt::format("broadcast_to(): shape {} does not stretch to {}",
                                 to_string(a.shape()), to_string(shape)));
  }
  const Indices axes = indices_for(shape);
  return Array::from_entry(axes, a.entry(broadcast_subscripts(a.shape(), axes)));
}

Array operator+(const Array& a, const Array& b) {
  return binary("sum", a, b, [](const Expr& x, const Expr& y) {
    return x.dtype() == DType::boolean ? logical_or(x, y) : x + y;
  });
}

Array operator-(const Array& a, const Array& b) {
  refuse_booleans("difference", {a, b});
  return binary("difference", a, b, [](const Expr& x, const Expr& y) { return x - y; });
}

Array operator*(const Array& a, const Array& b) {
  return binary("product", a, b, [](const Expr& x, const Expr& y) {
    return x.dtype() == DType::boolean ? logical_and(x, y) : x * y;
  });
}

Array operator-(const Array& a) {
  refuse_booleans("negation", {a});
  return unary(a, [](const Expr& x) { return -x; });
}

Array operator/(const Array& a, const Array& b) {
  return binary(
      "quotient", a, b, [](const Expr& x, const Expr& y) { return x / y; }, DType::float64);
}

Array floor_divide(const Array& a, const Array& b) {
  const auto formula = [](const Expr& x, const Expr& y) {
    if (is_integer(x.dtype())) return gem::floor_divide(x, y);
    if (is_complex(x.dtype())) refuse_complex("floor_divide()");
    // Not floor(x / y), in which the quotient may round up to a whole number.
    const Expr rest = f(Function::fmod, {x, y});
    const Expr whole = f(Function::rint, {(x - rest) / y});
    const Expr rounded = conditional(rounds_up(rest, y), whole - 1, whole);
    return conditional(equal(y, 0), x / y, f(Function::copysign, {rounded, x / y}));
  };
  return binary("floor_divide()", a, b, formula, DType::int32);
}

Array operator%(const Array& a, const Array& b) {
  const auto formula = [](const Expr& x, const Expr& y) {
    if (is_integer(x.dtype())) return floor_remainder(x, y);
    if (is_complex(x.dtype())) refuse_complex("a remainder");
    const Expr rest = f(Function::fmod, {x, y});
    return f(Function::copysign, {conditional(rounds_up(rest, y), rest + y, rest), y});
  };
  return binary("remainder", a, b, formula, DType::int32);
}

Array pow(const Array& a, const Array& b) {
  const auto formula = [](const Expr& x, const Expr& y) {
    return is_integer(x.dtype()) ? integer_power(x, y) : gem::pow(x, y);
  };
  return binary("pow()", a, b, formula, DType::int32);
}

Array operator<(const Array& a, const Array& b) {
  return binary("comparison", a, b, [](const Expr& x, const Expr& y) { return x < y; });
}

Array operator<=(const Array& a, const Array& b) {
  return binary("comparison", a, b, [](const Expr& x, const Expr& y) { return x <= y; });
}

Array operator==(const Array& a, const Array& b) { return binary("comparison", a, b, equal); }

Array operator!=(const Array& a, const Array& b) {
  return binary("comparison", a, b,
                [](const Expr& x, const Expr& y) { return logical_not(equal(x, y)); });
}

Array operator&&(const Array& a, const Array& b) {
  return map("and", {a, b}, [](const Exprs& x) { return logical_and(truth(x[0]), truth(x[1])); });
}

Array operator||(const Array& a, const Array& b) {
  return map("or", {a, b}, [](const Exprs& x) { return logical_or(truth(x[0]), truth(x[1])); });
}

Array operator!(const Array& a) {
  return unary(a, [](const Expr& x) { return logical_not(truth(x)); });
}

Array where(const Array& condition, const Array& then, const Array& otherwise) {
  const DType dtype = result_type({then, otherwise});
  return map("where()", {condition, then, otherwise}, [&](const Exprs& x) {
    return conditional(truth(x[0]), promote(then, x[1], dtype), promote(otherwise, x[2], dtype));
  });
}

Array minimum(const Array& a, const Array& b) { return binary("minimum()", a, b, gem::minimum); }
Array maximum(const Array& a, const Array& b) { return binary("maximum()", a, b, gem::maximum); }

Array abs(const Array& a) {
  if (is_floating(a.dtype())) return fabs(a);
  return a.dtype() == DType::boolean ? a : where(a < 0, -a, a);
}

Array conj(const Array& a) { return unary(a, gem::conj); }
Array real(const Array& a) { return unary(a, gem::real); }
Array imag(const Array& a) { return unary(a, gem::imag); }

Array isnan(const Array& a) {
  return unary(a, [](const Expr& x) { return logical_not(equal(x, x)); });
}
Array isinf(const Array& a) { return fabs(real(a)) == HUGE_VAL || fabs(imag(a)) == HUGE_VAL; }
Array isfinite(const Array& a) { return !(isnan(a) || isinf(a)); }
Array signbit(const Array& a) { return copysign(1.0, a) < 0; }

Array call(Function function, const Arrays& arguments) {
  const DType dtype = floating_type(arguments);
  return map(name_of(function), arguments, [&](Exprs x) {
    for (Expr& entry : x) entry = cast(entry, dtype);
    return f(function, x);
  });
}

Array ldexp(const Array& a, const Array& exponents) {
  if (is_floating(exponents.dtype())) {
    throw InputError(
        fmt::format("ldexp(): expected integer exponents, found {}", name_of(exponents.dtype())));
  }
  constexpr int out_of_range = 4096;  // It takes any number to 0 or to infinity.
  const Array clamped = maximum(minimum(exponents, out_of_range), -out_of_range);
  return call(Function::ldexp, {a, astype(clamped, floating_type({a}))});
}

std::pair<Array, Array> frexp(const Array& a) {
  const Array exponents = astype(where(isfinite(a) && a != 0, logb(a) + 1, 0), DType::int32);
  return {ldexp(a, -exponents), exponents};
}

std::pair<Array, Array> modf(const Array& a) {
  const Array whole = trunc(a);
  return {copysign(where(isinf(a), 0, a - whole), a), whole};
}

}  // namespace gemcut::arrays
