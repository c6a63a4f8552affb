// There are two ways to write the product, and the cheaper is taken. One contracts a tangent at
// each point with the vector, which is best where the tangent is small. The other puts the vector
// in the trial function's place, and keeps the form's own intermediates.
#include <algorithm>

#include <gemcut/assembly/action.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/split_complex.hpp>
#include <gemcut/gem/split_invariant.hpp>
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

struct Candidate {
  Candidate(MeshProgram mesh_program, int lanes) : program(std::move(mesh_program)) {
    const impero::Target target = target_for(program.options().arch);
    const gem::CostModel model = backends::cost_model_for(target, lanes);
    const gem::Program body = backends::optimise(program.body(), target, lanes);
    const gem::Exprs varying{gem::as_pairs(program.trial())};
    const std::string stem = program.fresh("stored");

    // A gathered entry takes two loads for each lane. A stored one is prefetched, and takes about
    // the time of an instruction for each eight bytes.
    const double bytes = lanes * double(size_of(part_type(program.options().scalar_type)));
    gem::LoadCosts loads{2.0 * lanes, bytes / 8};
    split = split_invariant(body, varying, model, loads, stem);
    // It takes twice that if it pushes the temporaries out of the first cache.
    if (lanes * bytes_stored(split) > double(target.level1_bytes)) {
      loads.stored *= 2;
      split = split_invariant(body, varying, model, loads, stem);
    }
  }

  MeshProgram program;
  gem::InvariantSplit split;
};

/// A name that the element program gives to none of its other parameters.
std::string name_for_the_vector(const forms::Form& form) {
  const std::vector<forms::Terminal> terminals = forms::terminals_in(form.roots());
  std::string name = "x";
  while (std::ranges::count(terminals, name, &forms::Terminal::name) > 0) name += '_';
  return name;
}

}  // namespace

Action::Action(const Part& part, const Assembler& assembler, const Dofs& rows,
               const Dofs& columns) {
  Options options = assembler.options();
  options.diagonal = false;
  const int lanes = part.lanes(options);
  const std::string name = name_for_the_vector(part.form);

  const gem::Expr dofs =
      gem::variable(name, {part.items.sides() * columns.space().dof_count()},
                    is_complex(options.scalar_type) ? gem::DType::complex128 : gem::DType::float64);
  Candidate by_tangent{
      {part, assembler, part.element_program(part.form, options, lanes, dofs), &columns}, lanes};
  const forms::Coefficient x{columns.space(), name};
  Candidate as_written{
      {part, assembler, part.element_program(action(part.form, x), options, lanes), &columns, x},
      lanes};

  auto& [program, split] = as_written.split.cost < by_tangent.split.cost ? as_written : by_tangent;
  program.store(split.once);
  if (!split.once.outputs.empty()) {
    setup.emplace(program, split.once, std::vector<gem::Program>{}, lanes, &store);
  }
  product.emplace(program, split.each_run, program.add_to_vector(rows), lanes, &store);
}

}  // namespace gemcut::assembly
