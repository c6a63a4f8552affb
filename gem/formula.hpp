// An extent, prepared so that each call of a kernel can evaluate it in nanoseconds.
#pragma once

#include <span>

#include <gemcut/gem/expr.hpp>

namespace gemcut::gem {

class Formula {
 public:
  /// `variables` holds every size in `extent`, and perhaps other variables.
  Formula(const Expr& extent, const Exprs& variables);

  /// With a value for each of the variables. It is 0 in place of a negative number, and throws on
  /// overflow.
  std::int64_t operator()(std::span<const std::int64_t> values) const {
    const Step& last = steps_.back();
    if (last.op == Op::literal) return last.value;
    return last.op == Op::variable ? values[last.value] : compute(values);
  }

  /// The positions, among the variables, of those that it reads.
  const std::vector<std::size_t>& inputs() const { return inputs_; }

 private:
  struct Step {
    Op op;
    std::int64_t value;  ///< A number, or the position of a variable.
    std::vector<std::size_t> operands;
  };

  std::int64_t compute(std::span<const std::int64_t> values) const;

  Expr extent_;
  std::vector<Step> steps_;
  std::vector<std::size_t> inputs_;
};

}  // namespace gemcut::gem
