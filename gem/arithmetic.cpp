// What the scalar operations do to numbers.
#include <array>
#include <cmath>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::gem {
namespace {

struct Definition {
  std::string_view name;
  std::size_t arity;
  double (*real)(double, double);        ///< Null for three arguments.
  Complex (*complex)(Complex, Complex);  ///< Null if there is none.
};

template <class Formula>
constexpr Definition for_all(std::string_view name, std::size_t arity, Formula /*formula*/) {
  return {name, arity, [](double x, double y) -> double { return Formula{}(x, y); },
          [](Complex x, Complex y) -> Complex { return Formula{}(x, y); }};
}

/// The standard library's function, also where that would throw.
template <Function kind>
double bessel(double order, double x) {
  using enum Function;
  if (x < 0) {
    if (kind == bessel_y || kind == bessel_k || order != std::trunc(order)) return NAN;
    return (std::fmod(order, 2) == 0 ? 1 : -1) * bessel<kind>(order, -x);
  }
  constexpr double out_of_range = 800;  // Of doubles, for I and K.
  // In long double, since the library's error grows with x.
  if (kind == bessel_j) return double(std::cyl_bessel_jl(order, x));
  if (kind == bessel_i) return x > out_of_range ? HUGE_VAL : double(std::cyl_bessel_il(order, x));
  if (kind == bessel_k) return x > out_of_range ? 0 : double(std::cyl_bessel_kl(order, x));
  const auto y = double(std::cyl_neumannl(order, x));
  return x < 1 && std::isnan(y) ? -HUGE_VAL : y;  // An overflow near zero comes back as NaN.
}

const Definition& definition(Function function) {
  static constexpr std::array<Definition, 48> table{{
      for_all("fabs", 1, [](auto x, auto) { return std::abs(x); }),
      for_all("sqrt", 1, [](auto x, auto) { return std::sqrt(x); }),
      for_all("exp", 1, [](auto x, auto) { return std::exp(x); }),
      for_all("log", 1, [](auto x, auto) { return std::log(x); }),
      for_all("sin", 1, [](auto x, auto) { return std::sin(x); }),
      for_all("cos", 1, [](auto x, auto) { return std::cos(x); }),
      for_all("tan", 1, [](auto x, auto) { return std::tan(x); }),
      for_all("asin", 1, [](auto x, auto) { return std::asin(x); }),
      for_all("acos", 1, [](auto x, auto) { return std::acos(x); }),
      for_all("atan", 1, [](auto x, auto) { return std::atan(x); }),
      for_all("sinh", 1, [](auto x, auto) { return std::sinh(x); }),
      for_all("cosh", 1, [](auto x, auto) { return std::cosh(x); }),
      for_all("tanh", 1, [](auto x, auto) { return std::tanh(x); }),
      for_all("pow", 2, [](auto x, auto y) { return std::pow(x, y); }),
      {"erf", 1, [](double x, double) { return std::erf(x); }, nullptr},
      {"asinh", 1, [](double x, double) { return std::asinh(x); }, nullptr},
      {"log1p", 1, [](double x, double) { return std::log1p(x); }, nullptr},
      {"atan2", 2, [](double x, double y) { return std::atan2(x, y); }, nullptr},
      {"hypot", 2, [](double x, double y) { return std::hypot(x, y); }, nullptr},
      {"copysign", 2, [](double x, double y) { return std::copysign(x, y); }, nullptr},
      {"acosh", 1, [](double x, double) { return std::acosh(x); }, nullptr},
      {"atanh", 1, [](double x, double) { return std::atanh(x); }, nullptr},
      {"cbrt", 1, [](double x, double) { return std::cbrt(x); }, nullptr},
      {"erfc", 1, [](double x, double) { return std::erfc(x); }, nullptr},
      {"exp2", 1, [](double x, double) { return std::exp2(x); }, nullptr},
      {"expm1", 1, [](double x, double) { return std::expm1(x); }, nullptr},
      {"log2", 1, [](double x, double) { return std::log2(x); }, nullptr},
      {"log10", 1, [](double x, double) { return std::log10(x); }, nullptr},
      {"lgamma", 1, [](double x, double) { return std::lgamma(x); }, nullptr},
      {"tgamma", 1, [](double x, double) { return std::tgamma(x); }, nullptr},
      {"logb", 1, [](double x, double) { return std::logb(x); }, nullptr},
      {"ceil", 1, [](double x, double) { return std::ceil(x); }, nullptr},
      {"floor", 1, [](double x, double) { return std::floor(x); }, nullptr},
      {"rint", 1, [](double x, double) { return std::rint(x); }, nullptr},
      {"round", 1, [](double x, double) { return std::round(x); }, nullptr},
      {"trunc", 1, [](double x, double) { return std::trunc(x); }, nullptr},
      {"fdim", 2, [](double x, double y) { return std::fdim(x, y); }, nullptr},
      {"fmax", 2, [](double x, double y) { return std::fmax(x, y); }, nullptr},
      {"fmin", 2, [](double x, double y) { return std::fmin(x, y); }, nullptr},
      {"fmod", 2, [](double x, double y) { return std::fmod(x, y); }, nullptr},
      {"nextafter", 2, [](double x, double y) { return std::nextafter(x, y); }, nullptr},
      {"remainder", 2, [](double x, double y) { return std::remainder(x, y); }, nullptr},
      {"ldexp", 2, [](double x, double y) { return std::ldexp(x, int(y)); }, nullptr},
      {"fma", 3, nullptr, nullptr},
      {"bessel_j", 2, bessel<Function::bessel_j>, nullptr},
      {"bessel_y", 2, bessel<Function::bessel_y>, nullptr},
      {"bessel_i", 2, bessel<Function::bessel_i>, nullptr},
      {"bessel_k", 2, bessel<Function::bessel_k>, nullptr},
  }};
  return table.at(static_cast<std::size_t>(function));
}

template <class T>
Number floating_arithmetic(Op op, T x, T y) {
  if (op == Op::negate) return -x;
  if (op == Op::add) return x + y;
  return op == Op::multiply ? x * y : x / y;
}

Number apply(Function function, const Number& a, const Number& b) {
  const Definition& f = definition(function);
  if (std::holds_alternative<Complex>(a) && f.complex != nullptr) {
    return f.complex(as_complex(a), as_complex(b));
  }
  if (as_complex(a).imag() != 0 || as_complex(b).imag() != 0) refuse_complex(f.name);
  return f.real(as_double(a), as_double(b));
}

bool ordered(Op op, const Number& a, const Number& b) {
  if (const auto* integer = std::get_if<std::int64_t>(&a)) {
    return op == Op::less ? *integer < std::get<std::int64_t>(b)
                          : *integer <= std::get<std::int64_t>(b);
  }
  if (as_complex(a).imag() != 0 || as_complex(b).imag() != 0) refuse_complex("a comparison");
  return op == Op::less ? as_double(a) < as_double(b) : as_double(a) <= as_double(b);
}

Number unrounded(Op op, Function function, DType dtype, const Number& a, const Number& b) {
  const auto truth = [](bool holds) { return Number{std::int64_t{holds}}; };
  switch (op) {
    case Op::cast:
      return a;
    case Op::conjugate:
      return std::conj(as_complex(a));
    case Op::real_part:
      return as_double(a);
    case Op::imag_part:
      return as_complex(a).imag();
    case Op::delta:
    case Op::equal:
      return truth(a == b);
    case Op::less:
    case Op::less_equal:
      return truth(ordered(op, a, b));
    case Op::logical_and:
      return truth(as_double(a) != 0 && as_double(b) != 0);
    case Op::logical_or:
      return truth(as_double(a) != 0 || as_double(b) != 0);
    case Op::logical_not:
      return truth(as_double(a) == 0);
    case Op::call:
      if (function == Function::nextafter && dtype == DType::float32) {
        return double{std::nextafter(float(as_double(a)), float(as_double(b)))};
      }
      return apply(function, a, b);
    case Op::negate:
    case Op::add:
    case Op::multiply:
    case Op::divide:
    case Op::floor_divide:
      if (is_complex(dtype)) return floating_arithmetic(op, as_complex(a), as_complex(b));
      if (is_real(dtype)) return floating_arithmetic(op, as_double(a), as_double(b));
      return integer_arithmetic(op, std::get<std::int64_t>(a), std::get<std::int64_t>(b));
    default:
      throw InternalError("calculate() was given a node that is no function of scalars");
  }
}

}  // namespace

std::int64_t integer_arithmetic(Op op, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  if (op == Op::add) return static_cast<std::int64_t>(x + y);
  if (op == Op::multiply) return static_cast<std::int64_t>(x * y);
  if (op == Op::negate || b == -1) return static_cast<std::int64_t>(0 - x);
  if (b == 0) return b;
  return a / b - std::int64_t{a % b != 0 && (a < 0) != (b < 0)};
}

Number calculate(Op op, Function function, DType dtype, std::span<const Number> operands) {
  if (op == Op::call && function == Function::fma) {
    const double x = as_double(operands[0]), y = as_double(operands[1]), z = as_double(operands[2]);
    return dtype == DType::float32 ? std::fma(float(x), float(y), float(z)) : std::fma(x, y, z);
  }
  return convert(unrounded(op, function, dtype, operands.front(), operands.back()), dtype);
}

std::string_view name_of(Function function) { return definition(function).name; }

std::size_t arity_of(Function function) { return definition(function).arity; }

void refuse_complex(std::string_view operation) {
  throw UnsupportedError("a complex value is given to " + std::string(operation) +
                         ", which takes only reals; take its real() part or its abs() first");
}

}  // namespace gemcut::gem
