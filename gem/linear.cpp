// Finds the coefficients of an expression that is linear in some of its leaves.
#include <algorithm>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/linear.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

std::string misuse(const Expr& node) {
  if (node.op() == Op::multiply) return "is multiplied by itself";
  if (node.op() == Op::divide) return "is a divisor";
  if (node.op() == Op::call && node.function() == Function::fabs) return "is inside abs()";
  if (node.op() == Op::call) return "is inside " + std::string(name_of(node.function())) + "()";
  return node.dtype() == DType::boolean ? "is compared" : "is inside a tensor operation";
}

/// Whether `node` is linear in all of the `varying` operands together.
bool is_linear_in(const Expr& node, const std::vector<const Linear*>& varying) {
  switch (node.op()) {
    case Op::add:
    case Op::negate:
    case Op::cast:
    case Op::conjugate:
    case Op::real_part:
    case Op::imag_part:
    case Op::conditional:
      return true;
    case Op::multiply:
      return varying[0] == nullptr || varying[1] == nullptr;
    case Op::divide:
      return varying[1] == nullptr;
    default:
      return false;
  }
}

Linear combine(const Expr& node, const std::vector<const Linear*>& varying) {
  if (!is_linear_in(node, varying)) throw NotLinear(misuse(node));
  Exprs rests = node.operands();
  // In a coefficient, a term without atoms counts as zero, and a factor or a condition as itself.
  Exprs blank = node.operands();
  const bool has_terms = node.op() == Op::add || node.op() == Op::conditional;
  std::map<std::size_t, Exprs> operands;
  for (std::size_t i = 0; i < blank.size(); ++i) {
    if (has_terms && blank[i].dtype() != DType::boolean) blank[i] = zeros({}, node.dtype());
  }
  for (std::size_t i = 0; i < varying.size(); ++i) {
    if (varying[i] == nullptr) continue;
    rests[i] = varying[i]->rest;
    for (const auto& [atom, coefficient] : varying[i]->coefficients) {
      operands.try_emplace(atom, blank).first->second[i] = coefficient;
    }
  }
  Linear result{.coefficients = {}, .rest = rebuild(node, rests)};
  for (const auto& [atom, list] : operands) {
    // One division serves all the coefficients.
    const bool shares_divisor = node.op() == Op::divide && operands.size() > 1;
    if (Expr coefficient = shares_divisor ? list[0] * (1 / list[1]) : rebuild(node, list);
        !coefficient.is_zero()) {
      result.coefficients.emplace_hint(result.coefficients.end(), atom, std::move(coefficient));
    }
  }
  return result;
}

}  // namespace

std::vector<Linear> collect_linear(const Exprs& expressions, const Exprs& atoms) {
  ExprMap<Linear> known;
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    const DType dtype = atoms[k].dtype();
    known.emplace(atoms[k], Linear{{{k, literal(1.0, dtype)}}, zeros({}, dtype)});
  }
  const auto find = [&](const Expr& node) {
    const auto found = known.find(node);
    return found == known.end() ? nullptr : &found->second;
  };
  for (const Expr& node : post_order(expressions, [&](const Expr& e) { return !find(e); })) {
    std::vector<const Linear*> varying;
    for (const Expr& operand : node.operands()) varying.push_back(find(operand));
    if (std::ranges::any_of(varying, std::identity{})) known.emplace(node, combine(node, varying));
  }
  std::vector<Linear> result;
  for (const Expr& expr : expressions) {
    const Linear* linear = find(expr);
    result.push_back(linear != nullptr ? *linear : Linear{{}, expr});
  }
  return result;
}

}  // namespace gemcut::gem
