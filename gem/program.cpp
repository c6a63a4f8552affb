// A program: the arrays that a kernel writes, and what goes into them.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/program.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::gem {

Output::Output(Expr variable, Mode mode) : variable(std::move(variable)), mode(mode) {
  const Expr& array = this->variable;
  if (array.op() != Op::variable || is_run_time_size(array) || array.symbol().bound) {
    throw InputError(fmt::format("an output must be a plain variable, not {}", describe(array)));
  }
}

Output& Output::contribute(const Expr& target, const Expr& value) {
  if (array_of(target) != variable) {
    throw InputError(
        fmt::format("{} is not a part of the output {}", describe(target), describe(variable)));
  }
  if (!value.is_scalar() && value.shape() != target.shape()) {
    throw InputError(fmt::format("output {}: shapes {} and {} differ", describe(variable),
                                 to_string(target.shape()), to_string(value.shape())));
  }
  if (const Indices loose = without(value.free_indices(), target.free_indices()); !loose.empty()) {
    throw InputError(
        fmt::format("output {}: the index {} is free in the value but not in the target",
                    describe(variable), loose.front().name()));
  }
  // The value's own axes, where it has them, so that indexing it gives its entry back.
  const Indices axes =
      value.op() == Op::component_tensor ? value.bound_indices() : indices_for(target.shape());
  const Expr entry = value.is_scalar() ? value : indexed(value, axes);
  contributions.push_back({indexed(target, axes), cast(entry, variable.dtype())});
  return *this;
}

Output assign(const Expr& target, const Expr& value) {
  return Output{array_of(target), Output::Mode::overwrite}.contribute(target, value);
}

Output add_to(const Expr& target, const Expr& value) {
  return Output{array_of(target), Output::Mode::add}.contribute(target, value);
}

Exprs roots_of(const Program& program) {
  Exprs roots;
  for (const auto part : {&Contribution::value, &Contribution::target}) {
    for (const Output& output : program.outputs) {
      for (const Contribution& contribution : output.contributions) {
        roots.push_back(contribution.*part);
      }
    }
  }
  return roots;
}

Program with_roots(Program program, const Exprs& roots) {
  const std::size_t count = roots.size() / 2;
  std::size_t next = 0;
  for (Output& output : program.outputs) {
    for (Contribution& contribution : output.contributions) {
      // If an index has folded out of the target, its values now all land on one entry.
      const Indices lost =
          without(contribution.target.free_indices(), roots[count + next].free_indices());
      contribution = {roots[count + next],
                      lost.empty() ? roots[next] : index_sum(lost, roots[next])};
      ++next;
    }
  }
  return program;
}

Exprs parameters_of(const Program& program) {
  Exprs roots = program.parameters;
  for (const Expr& parameter : roots) {
    if (parameter.op() != Op::variable) {
      throw InputError(fmt::format("the parameter {} is not a variable", describe(parameter)));
    }
  }
  ExprSet written;
  for (const Output& output : program.outputs) {
    if (!written.insert(output.variable).second) {
      throw InputError(fmt::format("{} is an output twice; give one output several contributions",
                                   describe(output.variable)));
    }
    roots.push_back(output.variable);
  }
  for (const Expr& root : roots_of(program)) roots.push_back(root);
  Exprs parameters = variables_in(roots);
  std::map<std::string, Expr> by_name;
  for (const Expr& parameter : parameters) {
    if (!by_name.emplace(parameter.symbol().name, parameter).second) {
      throw InputError(
          fmt::format("two different variables are named '{}'", parameter.symbol().name));
    }
  }
  return parameters;
}

std::string unused_name(std::string wish, const Exprs& variables) {
  const auto has_it = [&](const Expr& variable) { return variable.symbol().name == wish; };
  while (std::ranges::any_of(variables, has_it)) wish += '_';
  return wish;
}

}  // namespace gemcut::gem
