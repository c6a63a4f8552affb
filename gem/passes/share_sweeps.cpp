// Computes together the values that share work but are then read along different axes.
#include <set>

#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/passes/share_sweeps.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {
namespace {

/// A line of computed values, cut from a box of several axes.
bool is_line(const Expr& node) {
  if (node.op() != Op::component_tensor || node.shape().size() != 1) return false;
  const Expr& value = node.operand(0);
  return is_real(value.dtype()) && value.op() != Op::indexed && value.free_indices().size() > 1 &&
         constant_size(extents_of(value.free_indices()));
}

/// The computed nodes over the whole box that a line's values are made from, themselves included.
Exprs sweep_of(const Expr& value) {
  const auto is_in_sweep = [&](const Expr& node) {
    return node.op() != Op::indexed && node.free_indices() == value.free_indices();
  };
  Exprs nodes = post_order({value}, is_in_sweep);
  std::erase_if(nodes,
                [&](const Expr& node) { return node.free_indices() != value.free_indices(); });
  return nodes;
}

}  // namespace

Program share_sweeps(const Program& program) {
  Exprs lines = post_order(roots_of(program));
  std::erase_if(lines, std::not_fn(is_line));
  ExprMap<std::set<Index>> read_along;
  for (const Expr& line : lines) {
    for (const Expr& node : sweep_of(line.operand(0))) {
      read_along[node].insert(line.bound_indices().front());
    }
  }

  std::string stem = "sweep";
  for (const Expr& parameter : parameters_of(program)) {
    if (parameter.symbol().name.starts_with(stem)) stem = parameter.symbol().name + '_';
  }
  std::vector<Output> outputs;
  ExprMap<Expr> loads;
  for (const Expr& line : lines) {
    const Expr& value = line.operand(0);
    const auto is_contested = [&](const Expr& node) { return read_along.at(node).size() > 1; };
    if (loads.contains(value) || std::ranges::none_of(sweep_of(value), is_contested)) continue;
    const Indices& axes = value.free_indices();
    const Expr entry = indexed(
        variable(stem + std::to_string(outputs.size()), extents_of(axes), value.dtype()), axes);
    outputs.push_back(assign(entry, value));
    loads.emplace(value, entry);
  }
  if (outputs.empty()) return program;

  // A value reads the stored ones under it, but is not itself replaced.
  for (Output& output : outputs) {
    Expr& value = output.contributions.front().value;
    value = rebuild(value, replace(value.operands(), loads));
  }
  Program result = with_roots(program, replace(roots_of(program), loads));
  result.outputs.insert(result.outputs.begin(), outputs.begin(), outputs.end());
  return result;
}

}  // namespace gemcut::gem
