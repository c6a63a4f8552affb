// Makes one kernel of several that run one after another.
#include <algorithm>

#include <gemcut/gem/subscript.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/impero/copy_body.hpp>
#include <gemcut/impero/loops/join.hpp>

namespace gemcut::impero {

Kernel join(std::string name, std::vector<Kernel> stages, const Exprs& parameters) {
  using Intent = Parameter::Intent;
  Kernel whole{std::move(name), {}, {}};
  for (const Expr& variable : parameters) {
    whole.parameters.push_back({variable, is_run_time_size(variable) ? Intent::size : Intent::in});
  }

  gem::ExprMap<Expr> locals;
  for (Kernel& stage : stages) {
    for (const Parameter& own : stage.parameters) {
      const Expr& array = own.variable;
      const auto kept = std::ranges::find(whole.parameters, array.symbol().name,
                                          [](auto& p) { return p.variable.symbol().name; });
      if (kept != whole.parameters.end()) {
        *kept = {array, std::max(kept->intent, own.intent)};
      } else if (!locals.contains(array)) {
        const Expr local = whole.new_temporary(array.symbol().name, array.shape(), array.dtype());
        whole.body.emplace_back(Allocate{locals[array] = local});
      }
    }
    // Each stage has numbered its temporaries from zero.
    Block body = copy_body(Loop{Index{1}, std::move(stage.body)}, 0, whole);
    map_accesses(body, [&](const Expr& access) {
      const auto local = locals.find(gem::array_of(access));
      return local == locals.end() ? access : redirect(access, local->second);
    });
    append(whole.body, std::move(body));
  }
  return whole;
}

}  // namespace gemcut::impero
