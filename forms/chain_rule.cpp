// Each formula has the estimated degree of the one that UFL uses, so that a derivative gets the
// same quadrature rule from both.
#include <algorithm>
#include <numbers>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/chain_rule.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/arithmetic.hpp>

namespace gemcut::forms {
namespace {

using gem::Function;
using gem::Op;

gem::Expr f(Function function, const gem::Expr& x) { return gem::call(function, {x}); }

/// Without the overflow of 1 / cosh in its own derivatives.
gem::Expr sech(const gem::Expr& x) {
  const gem::Expr decay = f(Function::exp, gem::conditional(gem::real(x) < 0, x, -x));
  return 2 * decay / (1 + f(Function::exp, gem::conditional(gem::real(x) < 0, 2 * x, -2 * x)));
}

gem::Expr of_modulus(const gem::Expr& modulus, const gem::Expr& dx, Direction direction) {
  const gem::Expr& x = modulus.operand(0);
  const gem::Expr signum = sign(Expr{gem::real(x)}).value();
  if (direction == Direction::function) return signum * dx;
  return gem::conditional(gem::equal(gem::imag(x), 0), signum * gem::real(dx),
                          gem::real(gem::conj(x) * dx) / modulus);
}

gem::Expr of_power(const gem::Expr& x, const gem::Expr& y, const gem::Expr& dx,
                   const gem::Expr& dy) {
  if (dy.is_zero()) return dx * (y * gem::pow(x, y - 1));
  return gem::pow(x, y - 1) * (dx * y + x * f(Function::log, x) * dy);
}

/// From the recurrences of DLMF 10.6.1, 10.6.2, 10.29.1 and 10.29.2.
gem::Expr bessel_slope(const gem::Expr& node) {
  const Function kind = node.function();
  const gem::Expr &order = node.operand(0), &x = node.operand(1);
  const auto next = [&] {
    return (kind == Function::bessel_i ? 1 : -1) * gem::call(kind, {order + 1, x});
  };
  if (gem::as_double(*order.number()) < 1) return order / x * node + next();
  const gem::Expr previous =
      (kind == Function::bessel_k ? -1 : 1) * gem::call(kind, {order - 1, x});
  if (gem::as_double(*order.number()) + 1 > gem::max_bessel_order) {
    return previous - order / x * node;
  }
  return 0.5 * (previous + next());
}

gem::Expr of_call(const gem::Expr& node, const gem::Expr& dx, const gem::Expr& dy,
                  Direction direction) {
  const gem::Expr &x = node.operands().front(), &y = node.operands().back();
  switch (node.function()) {
    case Function::fabs:
      return of_modulus(node, dx, direction);
    case Function::sqrt:
      return dx * (0.5 / node);
    case Function::exp:
      return dx * node;
    case Function::log:
      return dx * (1 / x);
    case Function::sin:
      return dx * f(Function::cos, x);
    case Function::cos:
      return -dx * f(Function::sin, x);
    case Function::tan:
      return dx * (2 / (f(Function::cos, 2 * x) + 1));
    case Function::asin:
      return dx * (1 / f(Function::sqrt, 1 - x * x));
    case Function::acos:
      return -dx * (1 / f(Function::sqrt, 1 - x * x));
    case Function::atan:
      return dx * (1 / (1 + x * x));
    case Function::sinh:
      return dx * f(Function::cosh, x);
    case Function::cosh:
      return dx * f(Function::sinh, x);
    case Function::tanh:
      return dx * gem::pow(sech(x), 2);
    case Function::erf:
      return dx * (2 * std::numbers::inv_sqrtpi * f(Function::exp, -(x * x)));
    case Function::pow:
      return of_power(x, y, dx, dy);
    case Function::atan2:
      return (y * dx - x * dy) * (1 / (x * x + y * y));
    case Function::bessel_j:
    case Function::bessel_y:
    case Function::bessel_i:
    case Function::bessel_k:
      return dy * bessel_slope(node);
    default:
      throw UnsupportedError("cannot differentiate " + std::string(name_of(node.function())) +
                             "()");
  }
}

/// `d` holds the derivatives of the operands.
gem::Expr of_node(const gem::Expr& node, gem::Exprs d, Direction direction) {
  const gem::Expr &a = node.operands().front(), &b = node.operands().back();
  switch (node.op()) {
    case Op::multiply:
      return d[0] * b + a * d[1];
    case Op::divide:
      return (d[0] - node * d[1]) / b;
    case Op::call:
      return of_call(node, d.front(), d.back(), direction);
    case Op::cast:
      return d[0];
    default:  // It is linear in its values, and keeps its subscripts and conditions.
      for (std::size_t i = 0; i < d.size(); ++i) {
        if (!is_floating(node.operand(i).dtype())) d[i] = node.operand(i);
      }
      return gem::rebuild(node, d);
  }
}

}  // namespace

gem::Expr differentiate(const gem::Expr& expr, Direction direction, const LeafRule& leaf) {
  gem::ExprMap<gem::Expr> nonzero;
  const auto derivative = [&](const gem::Expr& node) {
    const auto found = nonzero.find(node);
    return found != nonzero.end() ? found->second : gem::zeros(node.shape());
  };
  const auto is_value = [](const gem::Expr& node) { return is_floating(node.dtype()); };
  for (const gem::Expr& node : gem::post_order({expr}, is_value)) {
    std::optional<gem::Expr> result;
    if (node.op() == Op::variable) {
      result = leaf(node);
    } else if (is_value(node) &&
               std::ranges::any_of(node.operands(), [&](auto& e) { return nonzero.contains(e); })) {
      gem::Exprs operands;
      for (const gem::Expr& operand : node.operands()) operands.push_back(derivative(operand));
      result = of_node(node, std::move(operands), direction);
    }
    if (result && !result->is_zero()) nonzero.emplace(node, *result);
  }
  return derivative(expr);
}

}  // namespace gemcut::forms
