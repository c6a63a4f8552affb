// Constructors of arithmetic, comparisons and conditionals.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// The node, or its value if the operands are numbers.
Expr fold(Op op, DType dtype, Exprs operands, Function function = {}) {
  if (std::ranges::all_of(operands, [](const Expr& e) { return e.number().has_value(); })) {
    std::vector<Number> numbers;
    for (const Expr& operand : operands) numbers.push_back(*operand.number());
    return literal(calculate(op, function, dtype, numbers), dtype);
  }
  return Expr::intern(
      {.op = op, .dtype = dtype, .operands = std::move(operands), .function = function});
}

Expr fold_commutative(Op op, DType dtype, const Expr& a, const Expr& b) {
  return precedes(b, a) ? fold(op, dtype, {b, a}) : fold(op, dtype, {a, b});
}

/// The dtype of `weak` beside `strong`. A number takes the precision of what is not one.
DType dtype_beside(const Expr& weak, const Expr& strong) {
  const auto number = weak.number();
  const DType own = weak.dtype();
  const DType other = strong.dtype();
  if (!number || strong.number()) return own;
  if (is_complex(own)) return part_type(other) == DType::float32 ? DType::complex64 : own;
  if (is_floating(other)) return other;
  return is_integer(own) && is_integer(other) && convert(*number, other) == *number ? other : own;
}

/// Booleans count as 0 and 1 in arithmetic.
DType arithmetic_dtype(const Expr& a, const Expr& b) {
  return std::max(common_dtype(a, b), DType::int32);
}

DType floating_dtype(const Expr& a, const Expr& b) {
  const DType dtype = common_dtype(a, b);
  return is_floating(dtype) ? dtype : DType::float64;
}

Expr fused_multiply_add(Exprs terms) {
  const DType dtype = floating_dtype(cast(terms[0], common_dtype(terms[0], terms[1])), terms[2]);
  if (is_complex(dtype)) refuse_complex("fma");
  for (Expr& term : terms) {
    if (!term.is_scalar()) throw InputError("fma(): expected scalars, found " + describe(term));
    term = cast(term, dtype);
  }
  return fold(Op::call, dtype, std::move(terms), Function::fma);
}

void require_same_shape(std::string_view operation, const Expr& a, const Expr& b) {
  if (a.shape() != b.shape()) {
    throw InputError(fmt::format("{}: shapes {} and {} differ", operation, to_string(a.shape()),
                                 to_string(b.shape())));
  }
}

void require(bool holds, std::string_view operation, std::string_view expected, const Expr& found) {
  if (!holds) {
    throw InputError(fmt::format("{}: expected {}, found {} of shape {}", operation, expected,
                                 name_of(found.dtype()), to_string(found.shape())));
  }
}

void require_bessel_order(Function function, const Expr& order) {
  const Complex value = as_complex(order.number().value_or(-1.0));
  if (value.imag() == 0 && value.real() >= 0 && value.real() <= max_bessel_order) return;
  throw UnsupportedError(fmt::format("{}(): the order must be a number from 0 to {}, not {}",
                                     name_of(function), max_bessel_order, describe(order)));
}

/// `apply` to the entries of two operands, at least one of which is a tensor.
template <class Apply>
Expr entrywise(const Expr& a, const Expr& b, Apply apply) {
  const Indices axes = indices_for(a.is_scalar() ? b.shape() : a.shape());
  const auto entry = [&](const Expr& e) { return e.is_scalar() ? e : indexed(e, axes); };
  return component_tensor(axes, apply(entry(a), entry(b)));
}

/// An expression with its sign taken off. Signs move outwards so that -a * b and a * -b are shared.
struct Signed {
  Expr magnitude;
  bool negative;
};

Signed split_sign(const Expr& a) {
  if (a.op() == Op::negate) return {a.operand(0), true};
  const auto number = a.number();
  if (number && is_floating(a.dtype()) && as_double(*number) < 0) {
    return {literal(Complex{} - as_complex(*number), a.dtype()), true};
  }
  return {a, false};
}

bool has_exact_reciprocal(const Expr& a) {
  const auto number = a.number();
  int exponent = 0;
  return number && is_real(a.dtype()) && std::frexp(as_double(*number), &exponent) == 0.5 &&
         std::abs(exponent) < 100;
}

/// An int32 scalar as an int64, with its arithmetic redone in int64. Then `3 * dof(i)` cannot
/// overflow as a subscript, and the bounds proof may take it as exact.
Expr widened(const Expr& a) {
  const auto is_arithmetic = [](const Expr& node) {
    const Op op = node.op();
    return node.dtype() == DType::int32 &&
           (op == Op::add || op == Op::negate || op == Op::multiply || op == Op::floor_divide ||
            op == Op::conditional);
  };
  const auto widen = [](const Expr& node) {
    return node.dtype() == DType::int32 ? fold(Op::cast, DType::int64, {node}) : node;
  };
  return rewrite({a}, widen, is_arithmetic).front();
}

Expr compare(Op op, std::string_view name, const Expr& a, const Expr& b) {
  require_same_shape(name, a, b);
  if (!a.is_scalar()) {
    return entrywise(a, b, [&](const Expr& x, const Expr& y) { return compare(op, name, x, y); });
  }
  const DType dtype = std::max(common_dtype(a, b), DType::int64);
  if (op == Op::equal) return fold_commutative(op, DType::boolean, cast(a, dtype), cast(b, dtype));
  return fold(op, DType::boolean, {cast(a, dtype), cast(b, dtype)});
}

/// `absorbing` is the value of one operand that settles the result.
Expr connect(Op op, std::string_view name, double absorbing, const Expr& a, const Expr& b) {
  for (const Expr& e : {a, b}) {
    require(e.dtype() == DType::boolean && e.is_scalar(), name, "a condition", e);
  }
  if (a.is_filled_with(absorbing) || b.is_filled_with(1 - absorbing) || a == b) return a;
  if (b.is_filled_with(absorbing) || a.is_filled_with(1 - absorbing)) return b;
  return fold_commutative(op, DType::boolean, a, b);
}

Expr or_is_nan(const Expr& condition, const Expr& a) {
  return is_floating(a.dtype()) ? logical_or(condition, logical_not(equal(a, a))) : condition;
}

}  // namespace

DType common_dtype(const Expr& a, const Expr& b) {
  if (a.dtype() == b.dtype()) return a.dtype();
  const DType low = std::min(dtype_beside(a, b), dtype_beside(b, a));
  const DType high = std::max(dtype_beside(a, b), dtype_beside(b, a));
  const bool needs_double = is_integer(low) || low == DType::float64;
  if (!is_floating(high) || !needs_double) return high;
  return is_complex(high) ? DType::complex128 : DType::float64;
}

Expr cast(const Expr& a, DType dtype) {
  if (a.dtype() == dtype) return a;
  if (dtype == DType::boolean || (is_floating(a.dtype()) && !is_floating(dtype)) ||
      (is_complex(a.dtype()) && !is_complex(dtype))) {
    throw UnsupportedError(
        fmt::format("cast(): {} cannot be cast to {}", name_of(a.dtype()), name_of(dtype)));
  }
  if (!a.is_scalar()) {
    return entrywise(a, a, [&](const Expr& x, const Expr&) { return cast(x, dtype); });
  }
  if (a.dtype() == DType::int32 && dtype == DType::int64) return widened(a);
  return fold(Op::cast, dtype, {a});
}

Expr truncate(const Expr& a, DType dtype) {
  require(is_real(a.dtype()) && a.is_scalar() && is_integer(dtype), "truncate()", "a real", a);
  const Expr limit = literal(dtype == DType::int32 ? 0x1p31 : 0x1p63, a.dtype());
  const Expr whole = call(Function::trunc, {a});
  const Expr safe = conditional(call(Function::fabs, {a}) < limit, whole, -limit);
  return safe.number() ? literal(*safe.number(), dtype) : fold(Op::cast, dtype, {safe});
}

Expr operator-(const Expr& a) {
  if (!a.is_scalar()) return entrywise(a, a, [](const Expr& x, const Expr&) { return -x; });
  if (a.op() == Op::negate) return a.operand(0);
  const DType dtype = arithmetic_dtype(a, a);
  return a.is_zero() ? cast(a, dtype) : fold(Op::negate, dtype, {cast(a, dtype)});
}

Expr operator+(const Expr& a, const Expr& b) {
  require_same_shape("sum", a, b);
  const DType dtype = arithmetic_dtype(a, b);
  if (a.is_zero()) return cast(b, dtype);
  if (b.is_zero()) return cast(a, dtype);
  if (!a.is_scalar()) return entrywise(a, b, [](const Expr& x, const Expr& y) { return x + y; });
  if (a.op() == Op::negate && b.op() == Op::negate && a.dtype() == b.dtype()) {
    return -(a.operand(0) + b.operand(0));
  }
  return fold_commutative(Op::add, dtype, cast(a, dtype), cast(b, dtype));
}

Expr operator-(const Expr& a, const Expr& b) {
  require_same_shape("difference", a, b);
  return a + -b;
}

Expr operator*(const Expr& a, const Expr& b) {
  if (!a.is_scalar() || !b.is_scalar()) {
    if (!a.is_scalar() && !b.is_scalar()) require_same_shape("product", a, b);
    return entrywise(a, b, [](const Expr& x, const Expr& y) { return x * y; });
  }
  const DType dtype = arithmetic_dtype(a, b);
  if (a.is_zero() || b.is_zero()) return zeros({}, dtype);
  const Signed x = split_sign(cast(a, dtype));
  const Signed y = split_sign(cast(b, dtype));
  Expr product = x.magnitude.is_filled_with(1) ? y.magnitude : x.magnitude;
  if (!x.magnitude.is_filled_with(1) && !y.magnitude.is_filled_with(1)) {
    product = fold_commutative(Op::multiply, dtype, x.magnitude, y.magnitude);
  }
  return x.negative == y.negative ? product : -product;
}

Expr operator/(const Expr& a, const Expr& b) {
  if (!b.is_scalar()) require_same_shape("quotient", a, b);
  if (!a.is_scalar()) return entrywise(a, b, [](const Expr& x, const Expr& y) { return x / y; });
  const DType dtype = floating_dtype(a, b);
  if (a.is_zero() && !b.is_zero()) return zeros({}, dtype);
  const Signed x = split_sign(cast(a, dtype));
  const Signed y = split_sign(cast(b, dtype));
  const Expr quotient = has_exact_reciprocal(y.magnitude)
                            ? x.magnitude * literal(1 / as_double(*y.magnitude.number()), dtype)
                            : fold(Op::divide, dtype, {x.magnitude, y.magnitude});
  return x.negative == y.negative ? quotient : -quotient;
}

Expr floor_divide(const Expr& a, const Expr& b) {
  for (const Expr& e : {a, b}) {
    require(is_integer(e.dtype()) && e.is_scalar(), "floor_divide()", "an integer", e);
  }
  const DType dtype = common_dtype(a, b);
  if (b.is_filled_with(1)) return cast(a, dtype);
  return fold(Op::floor_divide, dtype, {cast(a, dtype), cast(b, dtype)});
}

Expr floor_remainder(const Expr& a, const Expr& b) {
  const Expr rest = a - b * floor_divide(a, b);
  return conditional(equal(b, 0), zeros({}, rest.dtype()), rest);
}

Expr minimum(const Expr& a, const Expr& b) {
  if (common_dtype(a, b) == DType::boolean) return logical_and(a, b);
  return conditional(or_is_nan(a < b, a), a, b);
}

Expr maximum(const Expr& a, const Expr& b) {
  if (common_dtype(a, b) == DType::boolean) return logical_or(a, b);
  return conditional(or_is_nan(b < a, a), a, b);
}

Expr conj(const Expr& a) {
  if (!is_complex(a.dtype())) return a;
  if (!a.is_scalar()) return entrywise(a, a, [](const Expr& x, const Expr&) { return conj(x); });
  if (a.op() == Op::cast && !is_complex(a.operand(0).dtype())) return a;
  // A real number keeps the sign of its zero imaginary part, which picks the side of a branch cut.
  if (a.number() && as_complex(*a.number()).imag() == 0) return a;
  return a.op() == Op::conjugate ? a.operand(0) : fold(Op::conjugate, a.dtype(), {a});
}

Expr real(const Expr& a) {
  if (!is_complex(a.dtype())) return a;
  if (!a.is_scalar()) return entrywise(a, a, [](const Expr& x, const Expr&) { return real(x); });
  return fold(Op::real_part, part_type(a.dtype()), {a});
}

Expr imag(const Expr& a) {
  if (!is_complex(a.dtype())) return zeros(a.shape(), a.dtype());
  if (!a.is_scalar()) return entrywise(a, a, [](const Expr& x, const Expr&) { return imag(x); });
  return fold(Op::imag_part, part_type(a.dtype()), {a});
}

Expr call(Function function, const Exprs& arguments) {
  const std::size_t arity = arity_of(function);
  if (arguments.size() != arity) {
    throw InputError(fmt::format("{}(): expected {} arguments, found {}", name_of(function), arity,
                                 arguments.size()));
  }
  if (function == Function::fma) return fused_multiply_add(arguments);
  const Expr &a = arguments.front(), &b = arguments.back();
  if (is_bessel(function)) {
    require_bessel_order(function, a);
  } else if (!b.is_scalar()) {
    require_same_shape(name_of(function), a, b);
  }
  if (!a.is_scalar() || !b.is_scalar()) {
    return entrywise(a, b, [&](const Expr& x, const Expr& y) {
      return call(function, arity == 1 ? Exprs{x} : Exprs{x, y});
    });
  }
  const DType dtype = floating_dtype(a, b);
  if (function == Function::fabs) {
    return fold(Op::call, part_type(dtype), {cast(a, dtype)}, function);
  }
  if (arity == 1) return fold(Op::call, dtype, {cast(a, dtype)}, function);
  const bool power = function == Function::pow;
  if (power && b.is_zero()) return literal(1.0, dtype);
  if (power && b.is_filled_with(1)) return cast(a, dtype);
  return fold(Op::call, dtype, {cast(a, dtype), power && b.as_integer() ? b : cast(b, dtype)},
              function);
}

Expr whole_power(const Expr& base, std::int64_t exponent) {
  Expr product = literal(1.0, base.dtype());
  Expr square = exponent < 0 ? product / base : base;
  for (std::int64_t n = exponent; n != 0; n /= 2, square = square * square) {
    if (n % 2 != 0) product = product * square;
  }
  return product;
}

Expr operator<(const Expr& a, const Expr& b) { return compare(Op::less, "comparison", a, b); }
Expr operator<=(const Expr& a, const Expr& b) {
  return compare(Op::less_equal, "comparison", a, b);
}
Expr equal(const Expr& a, const Expr& b) { return compare(Op::equal, "comparison", a, b); }

Expr logical_and(const Expr& a, const Expr& b) {
  return connect(Op::logical_and, "logical_and()", 0, a, b);
}

Expr logical_or(const Expr& a, const Expr& b) {
  return connect(Op::logical_or, "logical_or()", 1, a, b);
}

Expr logical_not(const Expr& a) {
  require(a.dtype() == DType::boolean && a.is_scalar(), "logical_not()", "a condition", a);
  return a.op() == Op::logical_not ? a.operand(0) : fold(Op::logical_not, DType::boolean, {a});
}

Expr conditional(const Expr& condition, const Expr& then, const Expr& otherwise) {
  require(condition.dtype() == DType::boolean && condition.is_scalar(), "conditional()",
          "a condition", condition);
  require_same_shape("conditional()", then, otherwise);
  if (!then.is_scalar()) {
    return entrywise(then, otherwise,
                     [&](const Expr& x, const Expr& y) { return conditional(condition, x, y); });
  }
  const DType dtype = common_dtype(then, otherwise);
  const Expr a = cast(then, dtype);
  const Expr b = cast(otherwise, dtype);
  if (a == b || condition.number()) return condition.is_zero() ? b : a;
  if (condition.op() == Op::logical_not) return conditional(condition.operand(0), b, a);
  return Expr::intern({.op = Op::conditional, .dtype = dtype, .operands = {condition, a, b}});
}

Expr delta(const Expr& i, const Expr& j, DType dtype) {
  for (const Expr& e : {i, j}) {
    require(is_integer(e.dtype()) && e.is_scalar(), "delta()", "an integer", e);
  }
  if (i == j) return literal(1.0, dtype);
  return fold_commutative(Op::delta, dtype, cast(i, DType::int64), cast(j, DType::int64));
}

Expr sum_of(const Exprs& terms, DType dtype) {
  if (terms.empty()) return zeros({}, dtype);
  Expr sum = terms.front();
  for (std::size_t i = 1; i < terms.size(); ++i) sum = sum + terms[i];
  return sum;
}

}  // namespace gemcut::gem
