// Expressions are evaluated in a prime field at a pseudo-random point. By the Schwartz-Zippel
// lemma, two different rational functions of degree d agree there with a chance of d / 2^64.
#include <cmath>

#include <gemcut/gem/fingerprint.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

using Residue = std::uint64_t;
constexpr Residue prime = 18446744073709551557U;  // 2^64 - 59, in which 2 has a huge order.

Residue plus(Residue a, Residue b) { return Residue((__uint128_t{a} + b) % prime); }
Residue times(Residue a, Residue b) { return Residue(__uint128_t{a} * b % prime); }
Residue minus(Residue a) { return a == 0 ? 0 : prime - a; }

Residue power(Residue base, std::uint64_t exponent) {
  Residue result = 1;
  for (; exponent != 0; exponent /= 2, base = times(base, base)) {
    if (exponent % 2 != 0) result = times(result, base);
  }
  return result;
}

/// A finite double is an integer times a power of two, so it has an exact image in the field.
Residue residue_of(double value) {
  int exponent = 0;
  const auto mantissa =
      static_cast<Residue>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  exponent -= 53;
  constexpr Residue half = prime / 2 + 1;
  const Residue magnitude = times(mantissa, power(exponent < 0 ? half : 2, std::abs(exponent)));
  return value < 0 ? minus(magnitude) : magnitude;
}

bool is_arithmetic(const Expr& node) {
  const Op op = node.op();
  return is_floating(node.dtype()) &&
         (op == Op::cast || op == Op::add || op == Op::negate || op == Op::multiply ||
          op == Op::divide || op == Op::conditional || op == Op::call);
}

/// `unknown` serves for a node that is no rational function of its operands.
Residue fingerprint(const Expr& node, const ExprMap<Residue>& known, Residue unknown) {
  if (const auto number = node.number();
      number && is_floating(node.dtype()) && as_complex(*number).imag() == 0) {
    return std::isfinite(as_double(*number)) ? residue_of(as_double(*number)) : unknown;
  }
  if (!is_arithmetic(node)) return unknown;
  const Residue a = known.at(node.operands().front());
  const Residue b = known.at(node.operands().back());
  switch (node.op()) {
    case Op::cast:
      return a;
    case Op::add:
      return plus(a, b);
    case Op::negate:
      return minus(a);
    case Op::multiply:
      return times(a, b);
    case Op::divide:
      return b == 0 ? unknown : times(a, power(b, prime - 2));
    case Op::conditional:  // b + a * (then - b), which is right for a = 0 and a = 1.
      return plus(b, times(a, plus(known.at(node.operand(1)), minus(b))));
    default:
      if (node.operands().size() > 2) return unknown;
      return mix(mix(mix(~Residue{0}, static_cast<Residue>(node.function())), a), b) % prime;
  }
}

}  // namespace

Exprs share_equal(const Exprs& expressions) {
  ExprMap<Residue> known;
  for (const Expr& node : post_order(expressions, is_arithmetic)) {
    known.emplace(node, fingerprint(node, known, mix(0, known.size()) % prime));
  }
  std::unordered_map<Residue, Expr> first;
  Exprs result;
  for (const Expr& expr : expressions) {
    const Residue residue = known.at(expr);
    if (residue == 0) {
      result.push_back(zeros({}, expr.dtype()));
    } else if (const auto opposite = first.find(minus(residue)); opposite != first.end()) {
      result.push_back(-opposite->second);
    } else {
      result.push_back(first.emplace(residue, expr).first->second);
    }
  }
  return result;
}

}  // namespace gemcut::gem
