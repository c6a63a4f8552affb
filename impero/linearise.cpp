// Gives array parameters one axis, as a pointer has.
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/linearise.hpp>

namespace gemcut::impero {
namespace {

Kernel flatten(Kernel kernel, bool with_run_time_shapes) {
  gem::ExprMap<Expr> flattened;
  for (auto& [variable, intent] : kernel.parameters) {
    if (intent == Parameter::Intent::size || variable.shape().size() == 1) continue;
    if (!with_run_time_shapes && !gem::constant_size(variable.shape())) continue;
    Expr count = 1;
    for (const Expr& extent : variable.shape()) count = count * gem::clamped_extent(extent);
    variable = flattened.emplace(variable, reshaped(variable, {count})).first->second;
  }
  if (flattened.empty()) return kernel;
  map_accesses(kernel.body, [&](const Expr& access) {
    const auto found = flattened.find(gem::array_of(access));
    if (found == flattened.end()) return access;
    return gem::indexed(found->second, Exprs{gem::flat_offset(access)});
  });
  return kernel;
}

}  // namespace

Kernel linearise(Kernel kernel) { return flatten(std::move(kernel), true); }

Kernel linearise_constant_shapes(Kernel kernel) { return flatten(std::move(kernel), false); }

}  // namespace gemcut::impero
