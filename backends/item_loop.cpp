// A loop over many items that runs several programs for each.
#include <algorithm>

#include <gemcut/backends/item_loop.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::backends {

ItemLoop loop_in_lanes(const gem::Program& program, const impero::Batch& batch, int lanes) {
  const gem::Exprs parameters = parameters_of(program);
  std::string suffix = "_own";
  const auto has_suffix = [&](const gem::Expr& p) { return p.symbol().name.ends_with(suffix); };
  while (std::ranges::any_of(parameters, has_suffix)) suffix += '_';

  gem::Program copy_in{};
  gem::Program body{program.outputs};
  gem::Program copy_out{};
  gem::ExprMap<gem::Expr> copies;
  for (const gem::Expr& array : parameters) {
    if (impero::batched(array, batch) == array || array.symbol().bound) continue;
    const gem::Expr copy = copies[array] =
        gem::variable(array.symbol().name + suffix, array.shape(), array.dtype());
    const auto output = std::ranges::find(body.outputs, array, &gem::Output::variable);
    if (output == body.outputs.end()) {
      copy_in.outputs.push_back(gem::assign(copy, array));
    } else {
      output->variable = copy;
      copy_out.outputs.push_back(gem::assign(array, copy));
    }
  }
  body = with_roots(body, gem::replace(roots_of(body), copies));
  return {program.name, {copy_in, body, copy_out}, parameters, batch, lanes};
}

}  // namespace gemcut::backends
