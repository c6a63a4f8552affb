// The reference interpreter.
#include <fmt/core.h>

#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/dense.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/formula.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::gem {
namespace {

const std::vector<Number>& entries_of(const Expr& variable, const Values& values) {
  const auto found = values.find(variable.symbol().name);
  if (found == values.end()) throw InputError("no value is given for " + describe(variable));
  std::int64_t count = 1;
  for (const Expr& extent : variable.shape()) count *= evaluate_extent(extent, values);
  if (static_cast<std::int64_t>(found->second.size()) != count) {
    throw InputError(fmt::format("{} has {} entries, but {} are given", describe(variable), count,
                                 found->second.size()));
  }
  return found->second;
}

/// Every entry of every node is computed. A stray access leaves no value, and that spreads to
/// whatever uses it, except past a conditional that takes its other branch.
struct Numbers {
  using Value = std::optional<Number>;

  std::int64_t extent(const Expr& extent) const { return evaluate_extent(extent, values); }

  Value leaf(const Expr& node, std::size_t position) const {
    if (node.op() == Op::literal) return node.values()[position];
    return convert(entries_of(node, values)[position], node.dtype());
  }

  static Value number(Number value, DType dtype) { return convert(value, dtype); }

  static std::optional<std::int64_t> integer(const Value& value) {
    return value ? std::optional{std::get<std::int64_t>(*value)} : std::nullopt;
  }

  static Value apply(const Expr& node, const std::vector<Value>& operands) {
    const Value &a = operands.front(), &b = operands.back();
    if (node.op() == Op::conditional && a) return as_double(*a) != 0 ? operands[1] : b;
    if (!a || !b) return std::nullopt;
    if (operands.size() == 3) {
      const Value& middle = operands[1];
      if (!middle) return std::nullopt;
      return calculate(node.op(), node.function(), node.dtype(), std::array{*a, *middle, *b});
    }
    return calculate(node.op(), node.function(), node.dtype(), std::array{*a, *b});
  }

  static Value add(const Value& a, const Value& b, DType dtype) {
    if (!a || !b) return std::nullopt;
    return calculate(Op::add, {}, dtype, std::array{*a, *b});
  }

  static void fold(const Expr& node, std::span<Value> totals, const std::vector<Value>& terms) {
    Exprs so_far;
    Exprs next;
    for (std::size_t k = 0; k < terms.size() && totals[k] && terms[k]; ++k) {
      so_far.push_back(literal(*totals[k], node.dtype()));
      next.push_back(literal(*terms[k], node.dtype()));
    }
    if (next.size() < terms.size()) {
      std::ranges::fill(totals, std::nullopt);
    } else {
      std::ranges::transform(combine(node.reduction(), so_far, next), totals.begin(),
                             &Expr::number);
    }
  }

  static Value out_of_bounds(const Expr& /*access*/) { return std::nullopt; }
  static void admit(const Expr& /*node*/, double /*count*/) {}

  const Values& values;
};

Number required(const Numbers::Value& value, const Expr& expr) {
  if (!value) throw InputError(describe(expr) + " reads out of bounds");
  return *value;
}

std::vector<Number> compute(const Output& output, const Values& values) {
  Numbers numbers{values};
  DenseEvaluator evaluator{numbers};
  const Expr& variable = output.variable;
  const Point shape = evaluator.extents(variable.shape());
  const bool adds = output.mode == Output::Mode::add;
  std::vector<Number> result =
      evaluate(adds ? variable : zeros(variable.shape(), variable.dtype()), values);
  for (const auto& [target, value] : output.contributions) {
    const Indices& loops = target.free_indices();
    for (Grid grid{evaluator.extents(extents_of(loops))}; !grid.done(); grid.advance()) {
      const auto at_point = [&](const Expr& e) {
        return required(evaluator.evaluate(e)[grid.offset(evaluator.strides(loops, e))], e);
      };
      std::int64_t position = 0;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto subscript = std::get<std::int64_t>(at_point(target.operand(axis + 1)));
        if (subscript < 0 || subscript >= shape[axis]) {
          throw InputError(describe(target) + " writes out of bounds");
        }
        position = position * shape[axis] + subscript;
      }
      result[position] = *Numbers::add(result[position], at_point(value), variable.dtype());
    }
  }
  return result;
}

}  // namespace

std::int64_t evaluate_extent(const Expr& extent, const Values& values) {
  if (const auto constant = extent.as_integer()) return *constant;
  const Exprs sizes = variables_in({extent});
  std::vector<std::int64_t> numbers;
  for (const Expr& size : sizes) {
    numbers.push_back(*Numbers::integer(Numbers{values}.leaf(size, 0)));
  }
  return Formula{extent, sizes}(numbers);
}

std::vector<Number> evaluate(const Expr& expr, const Values& values) {
  Numbers numbers{values};
  DenseEvaluator evaluator{numbers};
  std::vector<Number> result;
  for (const auto& entry : evaluator.evaluate(expr)) result.push_back(required(entry, expr));
  return result;
}

Values interpret(const Program& program, Values values) {
  parameters_of(program);
  for (const Output& output : program.outputs) {
    std::vector<Number> result = compute(output, values);
    values[output.variable.symbol().name] = std::move(result);
  }
  return values;
}

}  // namespace gemcut::gem
