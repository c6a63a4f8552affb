// Writes the expressions of a loop tree as C expressions.
#include <algorithm>

#include <gemcut/backends/lower_expression.hpp>
#include <gemcut/gem/arithmetic.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::backends {
namespace {

using coffee::Binary;
using coffee::Infix;
using gem::DType;
using gem::Op;

Infix infix_for(Op op, bool on_masks) {
  switch (op) {
    case Op::multiply:
      return Infix::multiply;
    case Op::divide:
      return Infix::divide;
    case Op::less:
      return Infix::less;
    case Op::less_equal:
      return Infix::less_equal;
    case Op::equal:
      return Infix::equal;
    case Op::logical_and:
      return on_masks ? Infix::bit_and : Infix::logical_and;
    case Op::logical_or:
      return on_masks ? Infix::bit_or : Infix::logical_or;
    default:
      throw InternalError("a node that has no C operator reached the lowering");
  }
}

}  // namespace

coffee::Expr ExpressionLowering::name(const gem::Expr& array) {
  bindings_.used.add(array);
  if (array.op() == Op::literal) return file_.table(array);
  return coffee::Name{bindings_.variables.at(array)};
}

coffee::Expr ExpressionLowering::subscript(const gem::Expr& expr) {
  gem::Affine affine{expr};
  std::optional<coffee::Expr> total;
  const auto add = [&](const coffee::Expr& magnitude, bool negative) {
    if (total) {
      total = negative ? *total - magnitude : *total + magnitude;
    } else {
      total = negative ? -magnitude : magnitude;
    }
  };
  for (const auto& [atom, coefficient] : affine.terms) {
    const gem::Expr term = varies(atom) ? gem::substitute(atom, {{lanes_->index, 0}}) : atom;
    if (term.is_zero()) continue;
    if (coefficient < 0 && atom.op() == Op::index) file_.note_backward_loop();
    const std::int64_t factor = std::abs(coefficient);
    add(factor == 1 ? lower(term) : factor * lower(term), coefficient < 0);
  }
  if (affine.constant != 0 || !total) add(std::abs(affine.constant), affine.constant < 0);
  return *total;
}

coffee::Expr ExpressionLowering::entry(const gem::Expr& access) {
  const gem::Expr& array = gem::array_of(access);
  if (const auto found = bindings_.macros.find(array); found != bindings_.macros.end()) {
    const auto& [macro_name, macro] = found->second;
    bindings_.used.add(macro->flat);
    std::vector<coffee::Expr> positions;
    for (const gem::Expr& stride : macro->strides) {
      if (!stride.as_integer()) bindings_.used.add(stride);
      positions.push_back(subscript(access.operand(positions.size() + 1)));
    }
    return coffee::Call{macro_name, std::move(positions)};
  }
  coffee::Expr result = name(array);
  if (access.op() != Op::indexed) return result;
  if (bindings_.vectors.contains(array)) {
    if (varies(access)) return result;
    return file_.dialect().lane(result, static_cast<int>(*access.operand(1).as_integer()));
  }
  for (const gem::Expr& position : gem::subscripts_of(access)) result = result[subscript(position)];
  return result;
}

std::optional<coffee::Expr> ExpressionLowering::vector_in_place(const gem::Expr& access) {
  const auto write = file_.dialect().private_vector;
  if (write == nullptr || !bindings_.on_stack.contains(gem::array_of(access))) return std::nullopt;
  return write(vector_type(access), entry(access));
}

coffee::Expr ExpressionLowering::load(const gem::Expr& access) {
  const gem::Expr& array = gem::array_of(access);
  if (!varies(access) || bindings_.vectors.contains(array)) return entry(access);
  if (array.op() == Op::list_tensor) return gather(array);
  if (auto vector = vector_in_place(access)) return *vector;
  return file_.dialect().load(vector_type(access), entry(access));
}

coffee::Expr ExpressionLowering::gather(const gem::Expr& list) {
  if (auto shuffle = shuffled(list)) return *shuffle;
  std::vector<coffee::Expr> lanes;
  for (const gem::Expr& item : list.operands()) lanes.push_back(lower(item));
  return file_.dialect().from_lanes(vector_type(list), std::move(lanes));
}

/// The list as a chain of shuffles, each bringing in one more vector, if it holds only their lanes.
std::optional<coffee::Expr> ExpressionLowering::shuffled(const gem::Expr& list) {
  if (file_.dialect().shuffle == nullptr) return std::nullopt;
  gem::Exprs sources;
  for (const gem::Expr& item : list.operands()) {
    const gem::Expr& array = gem::array_of(item);
    if (!bindings_.vectors.contains(array) || array.shape() != list.shape()) return std::nullopt;
    if (!std::ranges::contains(sources, array)) sources.push_back(array);
  }
  coffee::Expr result = name(sources.front());
  const std::size_t first = sources.size() == 1 ? 0 : 1;
  for (std::size_t k = first; k < sources.size(); ++k) {
    std::vector<int> picks;
    for (const gem::Expr& item : list.operands()) {
      const auto lane = static_cast<int>(*item.operand(1).as_integer());
      const int kept = k == first ? lane : static_cast<int>(picks.size());
      picks.push_back(item.operand(0) == sources[k] ? lanes_->width + lane : kept);
    }
    result = file_.dialect().shuffle(vector_type(list), result, name(sources[k]), picks);
  }
  return result;
}

coffee::Expr ExpressionLowering::sum(const gem::Expr& a, const gem::Expr& b) {
  if (b.op() == Op::negate) return lower(a) - lower(b.operand(0));
  if (a.op() == Op::negate) return lower(b) - lower(a.operand(0));
  return b.op() == Op::add || a.number() ? lower(b) + lower(a) : lower(a) + lower(b);
}

coffee::Expr ExpressionLowering::quotient(const gem::Expr& expr) {
  const gem::Expr &a = expr.operand(0), &b = expr.operand(1);
  const gem::Affine dividend{a};
  const bool is_count =
      dividend.constant >= 0 && std::ranges::all_of(dividend.terms, [](const auto& term) {
        const auto& [atom, factor] = term;
        return factor > 0 &&
               (atom.op() == Op::index || (atom.op() == Op::variable && !impero::is_access(atom)));
      });
  if (is_count && b.as_integer() > 0) return lower(a) / lower(b);
  const coffee::Expr result = file_.call(SupportFunction::floor_divide, {lower(a), lower(b)});
  return expr.dtype() == DType::int64 ? result : coffee::Cast{file_.type(expr.dtype()), result};
}

coffee::Expr ExpressionLowering::call(const gem::Expr& expr) {
  const Dialect& dialect = file_.dialect();
  std::vector<coffee::Expr> arguments;
  for (const gem::Expr& operand : expr.operands()) {
    const gem::Expr real =
        operand.number() ? gem::literal(*operand.number(), expr.dtype()) : operand;
    arguments.push_back(varies(expr) ? lower_vector(real) : lower(real));
  }
  if (varies(expr) && expr.function() == gem::Function::fabs) {
    return dialect.absolute(vector_type(expr), arguments.front());
  }
  std::string scalar{name_of(expr.function())};
  if (expr.dtype() == DType::float32) scalar += dialect.single_precision_suffix;
  if (expr.function() == gem::Function::ldexp) {
    // Its exponent is an int, and there are no vectors of those.
    const auto scaled = [&](const coffee::Expr& x, const coffee::Expr& exponent) -> coffee::Expr {
      return coffee::Call{scalar, {x, coffee::Cast{file_.type(DType::int32), exponent}}};
    };
    if (!varies(expr)) return scaled(arguments[0], arguments[1]);
    std::vector<coffee::Expr> lanes;
    for (int k = 0; k < lanes_->width; ++k) {
      lanes.push_back(scaled(dialect.lane(arguments[0], k), dialect.lane(arguments[1], k)));
    }
    return dialect.from_lanes(vector_type(expr), std::move(lanes));
  }
  if (varies(expr)) {
    // The function may be a macro, whose arguments the commas in a list of lanes would split.
    for (coffee::Expr& argument : arguments) {
      if (!std::holds_alternative<coffee::Name>(argument.node().value)) {
        argument = coffee::Tuple{{argument}};
      }
    }
    return coffee::Call{file_.vector_function(expr.function(), vector_type(expr)),
                        std::move(arguments)};
  }
  return coffee::Call{scalar, std::move(arguments)};
}

/// A complex array is an array of reals here, so the pointers go without their types.
coffee::Expr ExpressionLowering::call_routine(const gem::Expr& external) {
  const std::vector<bool>& by_value = routine_of(external).by_value;
  std::vector<coffee::Expr> arguments;
  for (const gem::Expr& operand : external.operands()) {
    if (arguments.size() < by_value.size() && by_value[arguments.size()]) {
      arguments.push_back(lower(operand));
    } else {
      arguments.emplace_back(coffee::Cast{coffee::Pointer{coffee::Value{"void"}},
                                          coffee::Unary{coffee::Prefix::address, entry(operand)}});
    }
  }
  return coffee::Call{file_.routine(external), std::move(arguments)};
}

coffee::Expr ExpressionLowering::mask(const gem::Expr& condition) {
  const gem::Expr &a = condition.operands().front(), &b = condition.operands().back();
  if (condition.op() == Op::logical_not) return coffee::Unary{coffee::Prefix::complement, mask(a)};
  const Infix op = infix_for(condition.op(), true);
  if (a.dtype() == DType::boolean) return Binary{op, mask(a), mask(b)};
  return Binary{op, lower_vector(a), lower_vector(b)};
}

coffee::Expr ExpressionLowering::choice(const gem::Expr& expr) {
  const gem::Expr &condition = expr.operand(0), &a = expr.operand(1), &b = expr.operand(2);
  if (varies(condition)) {
    return file_.dialect().select(vector_type(expr), mask(condition), lower_vector(a),
                                  lower_vector(b));
  }
  if (varies(expr)) {
    // GCC refuses a choice between an aligned vector and an unaligned one.
    const coffee::Value type{vector_type(expr).name()};
    return coffee::Ternary{lower(condition), coffee::Cast{type, lower_vector(a)},
                           coffee::Cast{type, lower_vector(b)}};
  }
  const coffee::Ternary result{lower(condition), lower(a), lower(b)};
  // C would take a choice between two small numbers for an int.
  if (expr.dtype() == DType::int64) return coffee::Cast{file_.type(DType::int64), result};
  return result;
}

coffee::Expr ExpressionLowering::lower_vector(const gem::Expr& expr) {
  return varies(expr) ? lower(expr) : file_.dialect().broadcast(vector_type(expr), lower(expr));
}

coffee::Expr ExpressionLowering::lower(const gem::Expr& expr) {
  switch (expr.op()) {
    case Op::literal:
      return file_.number(*expr.number(), expr.dtype());
    case Op::index:
      bindings_.used.add(expr);
      return coffee::Name{bindings_.indices.at(expr.index())};
    case Op::variable:
    case Op::indexed:
      return load(expr);
    case Op::cast:
      return coffee::Cast{file_.type(expr.dtype()), lower(expr.operand(0))};
    case Op::delta:
      return coffee::Cast{file_.type(expr.dtype()),
                          Binary{Infix::equal, lower(expr.operand(0)), lower(expr.operand(1))}};
    case Op::negate:
      return -lower(expr.operand(0));
    case Op::logical_not:
      return coffee::Unary{coffee::Prefix::logical_not, lower(expr.operand(0))};
    case Op::add:
      return sum(expr.operand(0), expr.operand(1));
    case Op::floor_divide:
      return quotient(expr);
    case Op::call:
      return call(expr);
    case Op::external:
      return call_routine(expr);
    case Op::conditional:
      return choice(expr);
    default:
      const Infix op = infix_for(expr.op(), false);
      const coffee::Expr a = lower(expr.operand(0));
      const coffee::Expr b = lower(expr.operand(1));
      const bool swap = op == Infix::multiply && expr.operand(1).op() == Op::multiply;
      return swap ? Binary{op, b, a} : Binary{op, a, b};
  }
}

}  // namespace gemcut::backends
