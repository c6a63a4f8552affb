// Calls of other kernels.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/array/calls.hpp>
#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/extent.hpp>
#include <gemcut/gem/array/rearrange.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/routine.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::arrays {

using namespace gem;

namespace {

/// A result of `shape` from the real array that the routine fills, which has one more axis.
Array unpacked(const Array& parts, const CKernel::Result& result) {
  const Indices axes = indices_for(result.shape);
  const Array entry = parts.at(scalars_of(axes));
  // To C, any byte but 0 is true.
  if (result.dtype == DType::boolean) return stack_over(axes, astype(entry(0), DType::int32) != 0);
  return stack_over(axes,
                    is_complex(result.dtype) ? entry(0) + Complex{0, 1} * entry(1) : entry(0));
}

/// Copies a graph, with other arrays for its variables and other extents for its sizes.
class Instance {
 public:
  Instance(const Exprs& roots, const std::map<std::string, Array>& arguments) {
    const Exprs variables = variables_in(roots);
    for (const auto& [name, argument] : arguments) {
      const auto found =
          std::ranges::find(variables, name, [](auto& e) { return e.symbol().name; });
      if (found == variables.end()) {
        throw InputError("call(): the kernel has no argument '" + name + "'");
      }
      if (is_run_time_size(*found)) {
        set_size(*found, checked_extent(argument.entry()));
      } else {
        images_.emplace(*found, argument.is_weak() ? astype(argument, found->dtype()) : argument);
      }
    }
    for (const Expr& variable : variables) infer_sizes(variable);
    for (const Expr& variable : variables) {
      if (variable.symbol().meaning) images_.emplace(variable, variable);  // It holds its data.
      if (!images_.contains(variable)) {
        throw InputError(fmt::format("call(): the argument {} is missing", describe(variable)));
      }
    }
    std::ranges::for_each(variables, [&](const Expr& variable) { check(variable); });
    for (const Expr& node : post_order(roots)) {
      if (!images_.contains(node)) images_.emplace(node, copy(node));
    }
  }

  const Array& operator()(const Expr& node) const { return images_.at(node); }

  Indices operator()(Indices indices) {
    for (Index& index : indices) {
      index = indices_.try_emplace(index, resized({index.extent()}).front(), index.name())
                  .first->second;
    }
    return indices;
  }

 private:
  /// The first value stands. An extent may be negative and count as zero, but a size may not.
  void set_size(const Expr& size, const Expr& extent) {
    const Expr value = greater(simplified(extent), 0);
    if (sizes_.emplace(size, value).second) images_.emplace(size, value);
  }

  void infer_sizes(const Expr& variable) {
    const auto given = images_.find(variable);
    if (given == images_.end() || given->second.rank() != variable.shape().size()) return;
    const Shape actual = given->second.shape();
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      const Affine extent{variable.shape()[axis]};
      if (extent.terms.size() != 1) continue;
      const auto& [unknown, factor] = extent.terms.front();
      if (unknown.op() != Op::variable || factor < 0) continue;
      set_size(unknown, gem::floor_divide(simplified(actual[axis] - extent.constant), factor));
    }
  }

  void check(const Expr& variable) const {
    const Array& argument = images_.at(variable);
    const Shape expected = resized(variable.shape());
    if (argument.dtype() != variable.dtype() ||
        !std::ranges::equal(argument.shape(), expected, same_extent)) {
      throw InputError(fmt::format("call(): {} must be {} of shape {}, not {} of shape {}",
                                   describe(variable), name_of(variable.dtype()),
                                   to_string(expected), name_of(argument.dtype()),
                                   to_string(argument.shape())));
    }
  }

  Shape resized(const Shape& shape) const {
    Shape result = replace(shape, sizes_);
    std::ranges::transform(result, result.begin(), as_extent);
    return result;
  }

  Array copy(const Expr& node) {
    const Op op = node.op();
    if (op == Op::index) return Expr{(*this)(Indices{node.index()}).front()};
    Exprs operands;
    for (std::size_t k = op == Op::indexed ? 1 : 0; k < node.operands().size(); ++k) {
      operands.push_back(images_.at(node.operand(k)).dense());
    }
    if (op == Op::indexed) return images_.at(node.operand(0)).entry(operands);
    if (op == Op::result) {
      return result_of(operands.front(), position_of(node), resized(node.shape()), node.dtype());
    }
    if (op == Op::external) {
      Routine routine = routine_of(node);
      for (Expr& result : routine.results) {
        result = variable("", resized(result.shape()), result.dtype());
      }
      return gem::call(std::move(routine), operands).front().operand(0);
    }
    const Indices bound = (*this)(node.bound_indices());
    if (op == Op::scatter) {
      return scatter(resized(node.shape()), bound, {operands.begin() + 1, operands.end()},
                     operands[0]);
    }
    if (op == Op::intermediate) {
      // An argument of a C kernel is stored for that call alone.
      const bool is_argument = node.storage() == Storage::stored && !node.free_indices().empty();
      return Array::from_entry(bound, operands[0],
                               is_argument ? Storage::automatic : node.storage(),
                               node.symbol().name);
    }
    return bound.empty() ? rebuild(node, operands) : rebind(node, bound, operands);
  }

  ExprMap<Array> images_;
  ExprMap<Expr> sizes_;
  std::map<Index, Index> indices_;
};

}  // namespace

Arrays call(const CKernel& kernel, const Arrays& arguments) {
  if (kernel.results.empty()) throw InputError("call(): '" + kernel.name + "' has no results");
  Routine routine{kernel.name, kernel.source};
  Exprs operands;
  for (const Array& argument : arguments) {
    const Array reals =
        is_complex(argument.dtype()) ? stack({real(argument), imag(argument)}, -1) : argument;
    operands.push_back(reals.dense());
    routine.by_value.push_back(reals.rank() == 0);
  }
  for (auto [shape, dtype] : kernel.results) {
    shape.emplace_back(is_complex(dtype) ? 2 : 1);
    routine.results.push_back(variable("", quasi_affine(shape), part_type(dtype)));
  }
  Arrays results;
  for (const Expr& parts : gem::call(std::move(routine), std::move(operands))) {
    results.push_back(unpacked(parts, kernel.results[results.size()]));
  }
  return results;
}

std::map<std::string, Array> call(const NamedArrays& outputs,
                                  const std::map<std::string, Array>& arguments) {
  // An output that is read by name is itself an argument of those that follow it.
  const Program program = program_of(outputs);
  Exprs roots;
  ExprMap<Expr> earlier;
  for (const Output& output : program.outputs) {
    const auto& [target, value] = output.contributions.front();
    Indices axes;
    for (std::size_t k = 1; k < target.operands().size(); ++k) {
      axes.push_back(target.operand(k).index());
    }
    roots.push_back(intermediate(axes, replace({value}, earlier).front()));
    earlier.emplace(output.variable, roots.back());
  }
  const Instance instance{roots, arguments};
  std::map<std::string, Array> results;
  for (const Output& output : program.outputs) {
    results.emplace(output.variable.symbol().name, instance(earlier.at(output.variable)));
  }
  return results;
}

}  // namespace gemcut::arrays
