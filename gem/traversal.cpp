// The one traversal and the one rewrite.
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/reduction.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// `finish(original, rebuilt)` gives a node's replacement.
template <class Finish>
Exprs map_nodes(const Exprs& roots, const Descend& descend, Finish finish) {
  Scratch scratch;
  std::pmr::unordered_map<Expr, Expr, ExprHash> done{61, &scratch};
  const auto images = [&](const Exprs& nodes) {
    Exprs result;
    result.reserve(nodes.size());
    for (const Expr& node : nodes) result.push_back(done.at(node));
    return result;
  };
  for (const Expr& node : post_order(roots, descend)) {
    const bool inside = !descend || descend(node);
    done.emplace(node, finish(node, inside ? rebuild(node, images(node.operands())) : node));
  }
  return images(roots);
}

}  // namespace

Exprs post_order(const Exprs& roots, const Descend& descend) {
  static const Exprs none;
  Exprs order;
  order.reserve(32);
  walk<ExprHash>(
      roots,
      [&](const Expr& node) -> const Exprs& {
        return !descend || descend(node) ? node.operands() : none;
      },
      [&](Expr node) { order.push_back(std::move(node)); });
  return order;
}

Expr rebuild(const Expr& node, const Exprs& operands) {
  if (operands == node.operands()) return node;
  const Expr &a = operands.front(), &b = operands.back();
  switch (node.op()) {
    case Op::cast:
      if (is_real(a.dtype()) && is_integer(node.dtype()) && !a.number()) {
        return Expr::intern({.op = Op::cast, .dtype = node.dtype(), .operands = operands});
      }
      return a.number() && is_integer(node.dtype()) ? literal(*a.number(), node.dtype())
                                                    : cast(a, node.dtype());
    case Op::delta:
      return delta(a, b, node.dtype());
    case Op::conjugate:
      return conj(a);
    case Op::real_part:
      return real(a);
    case Op::imag_part:
      return imag(a);
    case Op::negate:
      return -a;
    case Op::add:
      return a + b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::floor_divide:
      return floor_divide(a, b);
    case Op::call:
      return call(node.function(), operands);
    case Op::less:
      return a < b;
    case Op::less_equal:
      return a <= b;
    case Op::equal:
      return equal(a, b);
    case Op::logical_and:
      return logical_and(a, b);
    case Op::logical_or:
      return logical_or(a, b);
    case Op::logical_not:
      return logical_not(a);
    case Op::conditional:
      return conditional(a, operands[1], b);
    case Op::indexed:
      return indexed(a, Exprs(operands.begin() + 1, operands.end()));
    case Op::list_tensor:
      return list_tensor(node.shape(), operands);
    case Op::component_tensor:
    case Op::index_sum:
    case Op::reduce:
    case Op::intermediate:
    case Op::scatter:
      return rebind(node, node.bound_indices(), operands);
    case Op::external:
      return with_arguments(node, operands);
    case Op::result:
      return result_of(a, position_of(node), node.shape(), node.dtype());
    case Op::literal:
    case Op::variable:
    case Op::index:
      break;
  }
  throw InternalError("rebuild() was given operands for a leaf");
}

Expr rebind(const Expr& node, const Indices& indices, const Exprs& operands) {
  const Expr& body = operands.front();
  if (node.op() == Op::index_sum) return index_sum(indices, body);
  if (node.op() == Op::component_tensor) return component_tensor(indices, body);
  if (node.op() == Op::intermediate) {
    return intermediate(indices, body, node.storage(), node.symbol().name);
  }
  if (node.op() == Op::scatter) {
    return scatter(node.shape(), indices, {operands.begin() + 1, operands.end()}, body);
  }
  return operands.size() == 2 ? product_of_pairs(indices, body, operands.back())
                              : reduce(node.reduction(), indices, body);
}

Exprs rewrite(const Exprs& roots, const Rule& rule, const Descend& descend) {
  return map_nodes(roots, descend, [&](const Expr&, const Expr& rebuilt) { return rule(rebuilt); });
}

Exprs replace(const Exprs& roots, const ExprMap<Expr>& replacements) {
  return map_nodes(
      roots, [&](const Expr& node) { return !replacements.contains(node); },
      [&](const Expr& original, const Expr& rebuilt) {
        const auto found = replacements.find(original);
        return found == replacements.end() ? rebuilt : found->second;
      });
}

Exprs variables_in(const Exprs& roots) {
  Exprs everything = roots;
  for (const Expr& node : post_order(roots)) {
    everything.append_range(node.shape());
    for (const Index& index : node.address()->indices) everything.push_back(index.extent());
    if (node.op() == Op::variable && node.symbol().bound) {
      everything.push_back(*node.symbol().bound);
    }
  }
  Exprs variables = post_order(everything);
  std::erase_if(variables, [](const Expr& node) { return node.op() != Op::variable; });
  return variables;
}

}  // namespace gemcut::gem
