// Turns each intermediate that is to be a helper function into a routine.
#include <gemcut/gem/passes/outline_functions.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// A routine, and the arguments that come before its subscripts.
struct Helper {
  Routine routine;
  Exprs captured;
};

/// What is the same in every call, and is computed by the caller.
bool is_passed(const Expr& node) {
  return node.free_indices().empty() && !node.operands().empty() && node.op() != Op::external &&
         (!node.is_scalar() || is_floating(node.dtype()));
}

Helper helper_for(const Expr& array) {
  Helper helper{{array.symbol().name.empty() ? "helper" : array.symbol().name}, {}};
  Exprs names = variables_in({array});
  const auto parameter = [&](const std::string& wish, const Shape& shape, DType dtype,
                             Symbol::Kind kind) {
    return names.emplace_back(variable(Symbol{unused_name(wish, names), kind}, shape, dtype));
  };

  ExprMap<Expr> passed;
  ExprMap<Expr> originals;
  for (const Expr& node : post_order(array.operands(), std::not_fn(is_passed))) {
    if (!is_passed(node)) continue;
    // A scalar is passed in an array of one entry.
    const Expr whole = node.is_scalar() ? intermediate({Index{1}}, node, Storage::stored) : node;
    const Expr own = parameter("t", whole.shape(), node.dtype(), Symbol::Kind::array);
    passed.emplace(node, node.is_scalar() ? own(0) : own);
    originals.emplace(own, whole);
  }
  // The subscripts are sizes, and the condition lets the bounds proof know their range.
  Substitution at;
  Expr in_range = literal(1.0, DType::boolean);
  for (const Index& axis : array.bound_indices()) {
    at.emplace_back(axis, parameter(axis.name(), {}, DType::int64, Symbol::Kind::size));
    in_range = logical_and(in_range, at.back().second < axis.extent());
  }
  // What is stored for one entry must stay under that condition, as a whole array would not.
  const Exprs body = rewrite(replace(array.operands(), passed), [](const Expr& node) {
    const bool is_part = node.op() == Op::intermediate && !node.free_indices().empty();
    return is_part ? component_tensor(node.bound_indices(), node.operand(0)) : node;
  });
  const Expr entry = substitute(body.front(), at);
  const Expr value = conditional(in_range, entry, zeros({}, array.dtype()));
  const Expr result = parameter("result", {1}, array.dtype(), Symbol::Kind::array);

  Program program{{assign(result(0), value)}, helper.routine.name, variables_in({value})};
  for (const auto& subscript : at) std::erase(program.parameters, subscript.second);
  for (const Expr& variable : program.parameters) {
    helper.captured.push_back(originals.contains(variable) ? originals.at(variable) : variable);
  }
  for (const auto& subscript : at) program.parameters.push_back(subscript.second);
  for (const Expr& variable : program.parameters) {
    helper.routine.by_value.push_back(is_run_time_size(variable));
  }
  program.parameters.push_back(result);
  helper.routine.program = std::move(program);
  helper.routine.results = {result};
  return helper;
}

}  // namespace

Program outline_functions(const Program& program,
                          const std::function<bool(const Program&)>& can_be_called) {
  ExprMap<std::optional<Helper>> helpers;
  const auto outline = [&](const Expr& node) {
    const Expr& array = array_of(node);
    if (node.op() != Op::indexed || array.storage() != Storage::function) return node;
    const auto [entry, is_new] = helpers.try_emplace(array);
    std::optional<Helper>& helper = entry->second;
    if (is_new && !can_be_called(*helper.emplace(helper_for(array)).routine.program)) {
      helper.reset();
    }
    if (!helper) return node;
    auto [routine, arguments] = *helper;
    for (const Expr& subscript : subscripts_of(node)) {
      // A call may be scheduled ahead of the condition that keeps its subscripts in range.
      arguments.push_back(may_be_out_of_bounds(node) ? maximum(subscript, 0) : subscript);
    }
    return call(std::move(routine), std::move(arguments)).front()(0);
  };
  return with_roots(program, rewrite(roots_of(program), outline));
}

}  // namespace gemcut::gem
