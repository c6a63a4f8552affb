// There are two ways to write the product, and the cheaper is taken. One contracts a tangent at
// each point with the vector, which is best where the tangent is small. The other puts the vector
// in the trial function's place, and keeps the form's own intermediates.
#include <algorithm>

#include <gemcut/assembly/action.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/passes/split_complex.hpp>
#include <gemcut/gem/passes/split_invariant.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::assembly {
namespace {

double bytes_stored(const gem::InvariantSplit& split) {
  double bytes = 0;
  for (const gem::Output& output : split.once.outputs) {
    bytes +=
        double(*gem::constant_size(output.variable.shape()) * size_of(output.variable.dtype()));
  }
  return bytes;
}

/// A name that the element program gives to none of its other parameters.
std::string name_for_the_vector(const forms::Form& form) {
  const std::vector<forms::Terminal> terminals = forms::terminals_in(form.roots());
  std::string name = "x";
  while (std::ranges::contains(terminals, name, &forms::Terminal::name)) name += '_';
  return name;
}

/// `split` is given a function that splits a body for some costs of loads, and picks those.
template <class Split>
Action cheaper_action(const Part& part, const Assembler& assembler, const Dofs& columns,
                      const impero::Target& target, int lanes, Split split) {
  Options options = assembler.options();
  options.diagonal = false;
  const auto planned = [&](MeshProgram program) {
    const gem::Program body = backends::optimise(program.body(), target, lanes);
    const std::string stem = program.fresh("stored");
    gem::InvariantSplit parts = split([&](const gem::LoadCosts& loads) {
      return split_invariant(body, {gem::as_pairs(program.trial())},
                             backends::cost_model_for(target, lanes), loads, stem);
    });
    return Action{std::move(program), std::move(parts), lanes};
  };

  const std::string name = name_for_the_vector(part.form);
  const gem::Expr dofs =
      gem::variable(name, {part.items.sides() * columns.space().dof_count()},
                    is_complex(options.scalar_type) ? gem::DType::complex128 : gem::DType::float64);
  Action by_tangent =
      planned({part, assembler, part.element_program(part.form, options, lanes, dofs), &columns});
  // A macro element gets its own rule only while it is an argument.
  const auto is_macro = [](const auto& block) { return block.basis->traits().macro; };
  if (std::ranges::any_of(columns.space().layout().blocks, is_macro)) return by_tangent;
  const forms::Coefficient x{columns.space(), name};
  Action as_written = planned(
      {part, assembler, part.element_program(action(part.form, x), options, lanes), &columns, x});
  return std::move(as_written.split.cost < by_tangent.split.cost ? as_written : by_tangent);
}

}  // namespace

Action plan_action(const Part& part, const Assembler& assembler, const Dofs& columns, int lanes) {
  const impero::Target target = target_for(assembler.options().arch);
  return cheaper_action(part, assembler, columns, target, lanes, [&](const auto& split_with) {
    // A gathered entry takes two loads for each lane. A stored one is prefetched, and takes about
    // the time of an instruction for each four bytes, since the cores share the memory's bandwidth.
    const double bytes = lanes * double(size_of(part_type(assembler.options().scalar_type)));
    const gem::InvariantSplit split = split_with({2.0 * lanes, bytes / 4});
    // It takes twice that if it pushes the temporaries out of the first cache.
    return lanes * bytes_stored(split) > double(target.level1_bytes)
               ? split_with({2.0 * lanes, bytes / 2})
               : split;
  });
}

Action plan_action_for_gpu(const Part& part, const Assembler& assembler, const Dofs& columns) {
  // Stored values are interleaved for a warp. A GPU runs tens of instructions for each real that
  // memory brings it, and neighbours share most of what is gathered.
  return cheaper_action(part, assembler, columns, {}, impero::warp_size,
                        [](const auto& split_with) { return split_with({12, 24}); });
}

}  // namespace gemcut::assembly
