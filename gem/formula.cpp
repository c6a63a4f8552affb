// An extent, prepared for quick evaluation.
#include <algorithm>
#include <cmath>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/formula.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/scratch.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

Formula::Formula(const Expr& extent, const Exprs& variables) : extent_(extent) {
  ExprMap<std::size_t> positions;
  for (const Expr& node : post_order({extent})) {
    Step step{node.op(), node.as_integer().value_or(0), {}};
    if (node.op() == Op::variable) {
      step.value = std::ranges::find(variables, node) - variables.begin();
      if (step.value == std::ssize(variables)) throw InternalError("an extent has an unknown size");
      inputs_.push_back(static_cast<std::size_t>(step.value));
    }
    for (const Expr& operand : node.operands()) step.operands.push_back(positions.at(operand));
    positions.emplace(node, steps_.size());
    steps_.push_back(std::move(step));
  }
}

std::int64_t Formula::compute(std::span<const std::int64_t> values) const {
  Scratch scratch;
  std::pmr::vector<std::int64_t> done{&scratch};
  done.reserve(steps_.size());
  for (const auto& [op, value, operands] : steps_) {
    if (operands.empty()) {
      done.push_back(op == Op::variable ? values[value] : value);
      continue;
    }
    const std::int64_t a = done[operands.front()];
    const std::int64_t b = done[operands.back()];
    if (std::abs(op == Op::multiply ? double(a) * double(b) : double(a)) + std::abs(double(b)) >=
        0x1p62) {
      throw InputError("the extent " + describe(extent_) + " overflows");
    }
    if (op == Op::conditional) {
      done.push_back(a != 0 ? done[operands[1]] : b);
    } else {
      done.push_back(op == Op::less ? std::int64_t{a < b} : integer_arithmetic(op, a, b));
    }
  }
  return std::max<std::int64_t>(done.back(), 0);
}

}  // namespace gemcut::gem
