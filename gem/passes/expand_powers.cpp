// Writes powers with small constant exponents as products and roots.
#include <algorithm>
#include <cmath>

#include <gemcut/gem/passes/expand_powers.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

namespace {

/// Derivatives of a power lower its exponent by whole numbers, so the fractions are shared.
class PowerExpander {
 public:
  Expr operator()(const Expr& node) {
    constexpr double largest_exponent = 32;
    if (node.op() != Op::call || node.function() != Function::pow) return node;
    const auto number = node.operand(1).number();
    if (!number || as_complex(*number).imag() != 0 ||
        !(std::abs(as_double(*number)) <= largest_exponent)) {
      return node;
    }
    const Expr& base = node.operand(0);
    const double whole = std::trunc(as_double(*number));
    const double fraction = shared_fraction(as_double(*number) - whole, node.dtype());
    const Expr root = std::abs(fraction) == 0.5
                          ? whole_power(call(Function::sqrt, {base}), fraction < 0 ? -1 : 1)
                          : pow(base, fraction);
    return root * whole_power(base, static_cast<int>(whole));
  }

 private:
  /// The same as an earlier one, if only the rounding of their exponents tells them apart.
  double shared_fraction(double fraction, DType dtype) {
    const double rounding = part_type(dtype) == DType::float32 ? 0x1p-22 : 0x1p-51;
    const auto same = std::ranges::find_if(
        fractions_, [&](double f) { return std::abs(f - fraction) <= rounding * std::abs(2 * f); });
    return same != fractions_.end() ? *same : fractions_.emplace_back(fraction);
  }

  std::vector<double> fractions_;
};

}  // namespace

Program expand_powers(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), PowerExpander{}));
}

}  // namespace gemcut::gem
