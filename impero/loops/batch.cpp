// Runs a kernel for each item of a batch.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/loops/batch.hpp>

namespace gemcut::impero {

Expr batched(const Expr& variable, const Batch& items) {
  if (is_run_time_size(variable) || std::ranges::contains(items.shared, variable.symbol().name)) {
    return variable;
  }
  gem::Shape shape = variable.shape();
  shape.insert(shape.begin(), items.count);
  return reshaped(variable, shape);
}

Kernel batch(Kernel kernel, const Batch& items, Loop::Role role) {
  if (!is_run_time_size(items.count)) {
    throw InputError(
        fmt::format("a batch's count must be a size, not {}", gem::describe(items.count)));
  }
  for (const std::string& name : items.shared) {
    const auto has_it = [&](const Parameter& p) { return p.variable.symbol().name == name; };
    if (std::ranges::none_of(kernel.parameters, has_it)) {
      throw InputError(
          fmt::format("the items of a batch cannot share '{}', which is not a parameter", name));
    }
  }
  gem::ExprMap<Expr> stacked;
  for (auto& [variable, intent] : kernel.parameters) {
    if (variable.symbol().name == items.count.symbol().name) {
      throw InputError(
          fmt::format("the name {} is taken by the batch's count", gem::describe(variable)));
    }
    const Expr whole = batched(variable, items);
    if (whole != variable) {
      variable = stacked.emplace(variable, whole).first->second;
    } else if (!items.shares_outputs && intent != Parameter::Intent::in &&
               intent != Parameter::Intent::size) {
      throw InputError(
          fmt::format("the items of a batch cannot share the output {}", gem::describe(variable)));
    }
  }
  kernel.parameters.push_back({items.count, Parameter::Intent::size});

  const Index item{items.count, "item"};
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto found = stacked.find(gem::array_of(access));
    return found == stacked.end() ? access : redirect(access, found->second, {item});
  });
  kernel.body = {Loop{item, std::move(kernel.body), role}};
  return kernel;
}

}  // namespace gemcut::impero
