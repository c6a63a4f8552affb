// Bessel functions from series near zero and fitted expansions beyond. An order is nu = n + mu,
// with n whole and |mu| <= 1/2. Numbers in brackets are equations of the DLMF.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include <gemcut/gem/passes/bessel.hpp>
#include <gemcut/gem/passes/complex_pair.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

using enum Function;
using Wide = long double;
using WideComplex = std::complex<Wide>;
/// The values for the orders mu and mu + 1.
using Start = std::array<Expr, 2>;

constexpr Wide pi = std::numbers::pi_v<Wide>;
/// Where the fitted expansions take over.
constexpr double split = 2;
constexpr Wide negligible = 1e-17L;

Expr f(Function function, const Expr& x) { return call(function, Exprs{x}); }

/// The sum of t_k x^k, where t_0 = 1 and t_k = ratio(k) t_(k-1), with all the terms that matter
/// for |x| <= 1.
template <class Ratio>
Expr series(const Expr& x, Ratio ratio) {
  std::vector<Wide> terms{1};
  for (Wide total = 1; std::abs(terms.back()) > negligible * std::abs(total);
       total += terms.back()) {
    terms.push_back(terms.back() * ratio(Wide(terms.size())));
  }
  Expr sum = 0.0;
  for (auto term = terms.rbegin() + 1; term != terms.rend(); ++term) sum = sum * x + double(*term);
  return sum;
}

/// I for `sign` 1 and J for -1, up to x = `end` [10.25.2, 10.2.2].
Expr ascending_series(double nu, const Expr& x, int sign, double end) {
  const Expr scaled = x * (1 / end);
  Expr result = gem::pow(x / 2, nu - std::floor(nu)) * (1 / std::tgamma(nu + 1));
  for (int k = 1; k <= nu; ++k) result = result * (x / 2);
  return result * series(sign * scaled * scaled,
                         [&](Wide k) { return Wide{end} * end / (4 * k * (k + nu)); });
}

/// K for `sign` 1 and Y for -1, up to x = `split`, by the series of N. M. Temme (J. Comput. Phys.
/// 19 and 21). Its term (p - q) / mu is carried as a whole, so nothing cancels near a whole order.
Start temme_series(double mu, const Expr& x, int sign) {
  const Wide m = mu;
  const Wide shift = std::abs(mu) < 1e-4  // By its Taylor series [5.7.3], in which zeta(3) = 1.2...
                         ? -std::numbers::egamma - 1.202056903159594 / 3 * m * m
                         : std::log(std::tgamma(1 + m) / std::tgamma(1 - m)) / (2 * m);
  const auto scale =
      double((mu == 0 ? 1 : std::sqrt(m * pi / std::sin(m * pi))) * (sign > 0 ? 1 : -2 / pi));
  const Expr s = double(shift) - f(log, x / 2);
  Expr p = scale / 2 * f(exp, mu * s);
  Expr q = scale / 2 * f(exp, -mu * s);
  Expr quotient = scale * (mu == 0 ? s : f(sinh, mu * s) * (1 / mu));
  const auto rotation = double(sign > 0 || mu == 0 ? 0 : 2 * std::pow(std::sin(m * pi / 2), 2) / m);
  const Expr square = sign * x * x / 4;
  Expr power = 1.0;
  Start sums;
  for (int k = 1; k <= 13; ++k) {
    const Expr g = quotient + rotation * q;
    sums = {sums[0] + power * g, sums[1] + power * (p - (k - 1) * g)};
    quotient = (k * quotient + p + q) * (1 / (k * k - mu * mu));
    p = p * (1 / (k - mu));
    q = q * (1 / (k + mu));
    power = power * square * (1.0 / k);
  }
  return {sums[0], sums[1] * (2 / x)};
}

/// sqrt(2 z / pi) e^z K_nu(z) at w = 1 / (2 z): the mean of (1 + t w)^a under the weight t^a e^-t,
/// with a = |nu| - 1/2 [10.32.8]. With t = exp(u - e^-u) the trapezoidal rule converges fast.
WideComplex scaled_k(double nu, WideComplex w) {
  const Wide a = std::abs(nu) - 0.5L;
  WideComplex sum = 0;
  Wide total = 0;
  for (int step = -38; step <= 34; ++step) {
    const Wide u = step / 8.0L;
    const Wide t = std::exp(u - std::exp(-u));
    const Wide weight = std::pow(t, a + 1) * std::exp(-t) * (1 + std::exp(-u));
    sum += weight * std::pow(1.0L + t * w, a);
    total += weight;
  }
  return sum / total;
}

/// factor * scaled_k(nu, direction / (2 x)) / sqrt(x) from x = `split` on, by Chebyshev polynomials
/// in 1 / x.
Pair fitted(double nu, const Expr& x, WideComplex direction, WideComplex factor) {
  constexpr int nodes = 40;
  std::array<WideComplex, nodes> coefficients{};
  for (int j = 0; j < nodes; ++j) {
    const Wide angle = pi * (j + 0.5L) / nodes;
    const WideComplex value =
        factor * scaled_k(nu, direction * (1 + std::cos(angle)) / (4.0L * split));
    for (int k = 0; k < nodes; ++k) coefficients.at(k) += value * (std::cos(k * angle) * 2 / nodes);
  }
  int last = nodes - 1;
  while (last > 0 && std::abs(coefficients.at(last)) < 10 * negligible) --last;
  // Clenshaw's recurrence.
  const Expr twice = 4 * split / x - 2;
  Pair b, before;
  for (int k = last; k >= 0; --k) {
    const double half = k == 0 ? 0.5 : 1;
    const Pair c{half * double(coefficients.at(k).real()),
                 half * double(coefficients.at(k).imag())};
    before = std::exchange(b, Pair{half * twice, 0.0} * b + (c + -before));
  }
  return b * Pair{1 / f(sqrt, x), 0.0};
}

/// J + iY from x = `split` on [10.27.8].
Pair hankel(double nu, const Expr& x) {
  const WideComplex factor = std::polar(std::sqrt(2 / pi), -(nu + 0.5L) * pi / 2);
  return Pair{f(cos, x), f(sin, x)} * fitted(nu, x, {0, 1}, factor);
}

/// The value for the order nu, by the recurrence of K for `sign` 1, or of J and Y for -1 [10.29.1,
/// 10.6.1].
Expr recurred(double nu, double mu, const Expr& x, int sign, Start values) {
  for (int k = 1; k <= std::lround(nu - mu); ++k) {
    values = {values[1], (mu + k) * (2 / x) * values[1] + sign * values[0]};
  }
  return values[0];
}

/// J or I, which are finite at zero.
Expr first_kind(Function function, double nu, double mu, const Expr& x) {
  const bool is_whole = nu == std::floor(nu);
  const Expr r = is_whole ? f(fabs, x) : x;
  const bool is_j = function == bessel_j;
  // J's recurrence loses digits below x = nu, and I's expansion about e^(nu^2 / x) units in the
  // last place [10.40.1].
  const double end = is_j ? std::max(split, 0.8 * nu) : std::max(25.0, nu * nu / 4);
  const auto ratio = [&](Wide k) {
    return ((k - 0.5L) * (k - 0.5L) - Wide{nu} * nu) / (2 * k * end);
  };
  const Expr far = is_j ? recurred(nu, mu, r, -1, {hankel(mu, r).re, hankel(mu + 1, r).re})
                        : f(exp, r) / f(sqrt, double(2 * pi) * r) * series(end / r, ratio);
  return conditional(r < end, ascending_series(nu, x, is_j ? -1 : 1, end),
                     std::fmod(nu, 2) == 1 ? conditional(x < 0, -far, far) : far);
}

/// Y or K, which are not.
Expr second_kind(Function function, double nu, double mu, const Expr& x) {
  const int sign = function == bessel_k ? 1 : -1;
  Start start = temme_series(mu, x, sign);
  for (const int k : {0, 1}) {
    const Expr far =
        sign > 0 ? f(exp, -x) * fitted(mu + k, x, 1, std::sqrt(pi / 2)).re : hankel(mu + k, x).im;
    start.at(k) = conditional(x < split, start.at(k), far);
  }
  const Expr value = recurred(nu, mu, x, sign, start);
  // At zero, and near it after an overflow, the formulas give NaN.
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Expr is_pole =
      logical_and(logical_and(0 <= x, x < split), logical_not(f(fabs, value) < infinity));
  return conditional(is_pole, sign * infinity, value);
}

Expr expand_if_bessel(const Expr& node) {
  if (node.op() != Op::call || !is_bessel(node.function())) return node;
  const double nu = as_double(*node.operand(0).number());
  const double mu = nu - std::ceil(nu - 0.5);
  const bool is_finite = node.function() == bessel_j || node.function() == bessel_i;
  const Expr x = cast(node.operand(1), DType::float64);
  return cast((is_finite ? first_kind : second_kind)(node.function(), nu, mu, x), node.dtype());
}

}  // namespace

Program expand_bessel(const Program& program) {
  return with_roots(program, rewrite(roots_of(program), expand_if_bessel));
}

}  // namespace gemcut::gem
