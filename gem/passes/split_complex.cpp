// Lowers complex numbers to pairs of reals.
#include <algorithm>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/passes/complex_pair.hpp>
#include <gemcut/gem/passes/split_complex.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// Part 0 or 1 of an entry of a complex variable.
Expr part_of(const Expr& variable, Exprs subscripts, int part) {
  subscripts.emplace_back(part);
  return indexed(as_pairs(variable), std::move(subscripts));
}

Pair split_literal(const Expr& node) {
  std::vector<Number> re;
  std::vector<Number> im;
  for (const Number& value : node.values()) {
    re.emplace_back(as_complex(value).real());
    im.emplace_back(as_complex(value).imag());
  }
  const DType dtype = part_type(node.dtype());
  return {literal(node.shape(), std::move(re), dtype), literal(node.shape(), std::move(im), dtype)};
}

/// `re` and `im` are the parts of the operands. What is not complex has a zero imaginary part.
Pair split(const Expr& node, const Exprs& re, Exprs im) {
  const DType dtype = part_type(node.dtype());
  const Expr zero = zeros({}, dtype);
  const auto is_split = [](const Expr& e) { return is_complex(e.dtype()); };
  if (!is_split(node) && std::ranges::none_of(node.operands(), is_split)) {
    return {rebuild(node, re), zero};
  }
  if (node.op() == Op::literal) return split_literal(node);
  if (array_of(node).op() == Op::variable) {
    if (!node.is_scalar()) return {node, node};  // Only its entries are ever used.
    const Exprs subscripts(re.begin() + (re.empty() ? 0 : 1), re.end());
    return {part_of(array_of(node), subscripts, 0), part_of(array_of(node), subscripts, 1)};
  }
  const Pair a{re.front(), im.front()};
  const Pair b{re.back(), im.back()};
  switch (node.op()) {
    case Op::cast:
      return {cast(a.re, dtype), cast(a.im, dtype)};
    case Op::conjugate:
      return {a.re, -a.im};
    case Op::real_part:
      return {a.re, zero};
    case Op::imag_part:
      return {a.im, zero};
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::call:
      return call(node.function(), a, b);
    case Op::reduce: {
      const Expr product = product_of_pairs(node.bound_indices(), a.re, a.im);
      return {product(0), product(1)};
    }
    case Op::delta:
      return {delta(a.re, b.re, dtype), zero};
    case Op::equal:
      return {logical_and(equal(a.re, b.re), equal(a.im, b.im)), zero};
    case Op::less:
    case Op::less_equal:
      if (!a.im.is_zero() || !b.im.is_zero()) refuse_complex("a comparison");
      return {rebuild(node, re), zero};
    default:  // It is linear in its complex operands, and shares the others.
      for (std::size_t i = 0; i < im.size(); ++i) {
        if (!is_split(node.operand(i))) im[i] = re[i];
      }
      return {rebuild(node, re), rebuild(node, im)};
  }
}

}  // namespace

Expr as_pairs(const Expr& variable) {
  if (!is_complex(variable.dtype())) return variable;
  Shape shape = variable.shape();
  shape.emplace_back(2);
  return gem::variable(variable.symbol(), std::move(shape), part_type(variable.dtype()));
}

Program split_complex(const Program& program) {
  const Exprs nodes = post_order(roots_of(program));
  Program result{{}, program.name, parameters_of(program)};
  const auto is_split = [](const Expr& e) { return is_complex(e.dtype()); };
  if (std::ranges::none_of(nodes, is_split) && std::ranges::none_of(result.parameters, is_split)) {
    return program;
  }
  ExprMap<Pair> pairs;
  for (const Expr& node : nodes) {
    Exprs re;
    Exprs im;
    for (const Expr& operand : node.operands()) {
      re.push_back(pairs.at(operand).re);
      im.push_back(pairs.at(operand).im);
    }
    pairs.emplace(node, split(node, re, std::move(im)));
  }
  for (Expr& parameter : result.parameters) parameter = as_pairs(parameter);
  for (const Output& output : program.outputs) {
    Output& real = result.outputs.emplace_back(as_pairs(output.variable), output.mode);
    for (const auto& [target, value] : output.contributions) {
      real.contribute(pairs.at(target).re, pairs.at(value).re);
      if (is_split(target)) real.contribute(pairs.at(target).im, pairs.at(value).im);
    }
  }
  return result;
}

}  // namespace gemcut::gem
