// The passes from a program to a loop tree that is ready to be written as C.
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/gem/bessel.hpp>
#include <gemcut/gem/order_contractions.hpp>
#include <gemcut/gem/preevaluate.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/simplify.hpp>
#include <gemcut/gem/split_complex.hpp>
#include <gemcut/impero.hpp>

namespace gemcut::backends {

impero::Kernel run_passes(gem::Program program, const impero::Target& target,
                          const Options& options, const std::optional<impero::Batch>& batch) {
  const auto algebra = [&](std::string_view stage, gem::Program result) {
    program = std::move(result);
    if (options.observer) options.observer(stage, gem::to_string(program));
  };
  impero::Kernel kernel;
  const auto loops = [&](std::string_view stage, impero::Kernel result) {
    kernel = std::move(result);
    if (options.observer) options.observer(stage, impero::to_string(kernel));
    impero::check_structure(kernel);
  };
  const auto take = [&] { return std::move(kernel); };
  const gem::CostModel costs{target.vector_bytes, target.level1_bytes, target.level2_bytes};
  const auto batch_role =
      options.device == Device::host ? impero::Loop::Role::serial : impero::Loop::Role::work_item;
  program.parameters = gem::parameters_of(program);  // Even those that the passes fold away.

  algebra("input", program);
  algebra("expand_powers", gem::expand_powers(program));
  algebra("split_complex", gem::split_complex(program));
  algebra("expand_bessel", gem::expand_bessel(program));
  algebra("preevaluate", gem::preevaluate(program, costs));
  algebra("order_contractions", gem::order_contractions(program));
  algebra("unroll_short_sums", gem::unroll_short_sums(program));
  loops("schedule", impero::schedule(program, options.accumulate_into_outputs));
  loops("linearise_constant_shapes", impero::linearise_constant_shapes(take()));
  loops("collapse_loops", impero::collapse_loops(take()));
  loops("vectorise", impero::vectorise(take(), target));
  loops("register_tile", impero::register_tile(take(), target));
  loops("unroll_and_jam", impero::unroll_and_jam(take()));
  loops("legalise_vectors", impero::legalise_vectors(take(), target));
  loops("remove_unused", impero::remove_unused(take()));
  if (batch) loops("batch", impero::batch(take(), *batch, batch_role));
  loops("place_temporaries", impero::place_temporaries(take(), target));
  loops("linearise", impero::linearise(take()));
  if (options.observer) options.observer("cost", to_string(impero::cost_of(kernel)));
  return kernel;
}

}  // namespace gemcut::backends
