// Cell integrals whose quadrature rule is given at each call.
#include <deque>

#include <gemcut/forms/cut_kernel.hpp>
#include <gemcut/forms/site.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

ElementProgram program_for(const Form& form, const Options& options) {
  const Form part = only_part(form);
  if (part.with_vanished().front().measure.type != IntegralType::cell) {
    throw UnsupportedError("a rule can be given at run time only for cell integrals");
  }
  return integral_program(
      part, options,
      {.mode = gem::Output::Mode::overwrite, .three_coordinates = false, .passes_points = true});
}

}  // namespace

CutKernel::CutKernel(const Form& form, const Options& options)
    : CutKernel(program_for(form, options), options) {}

CutKernel::CutKernel(const ElementProgram& element, const Options& options)
    : executable_(element.program, options.for_backend()),
      functions_(element.functions),
      tables_(element.passed_tables),
      cell_(element.entity_cell),
      is_single_precision_(part_type(options.scalar_type) == DType::float32) {}

void CutKernel::operator()(const Buffer& tensor, const Buffer& coordinates, const Rule& rule,
                           const List<Binding>& bindings) const {
  if (rule != Rule{}) require_rule_on(cell_, rule);
  std::vector<backends::Argument> arguments{{"", tensor}, {"", coordinates}};
  for (const Expr& function : functions_) {
    const std::string& name = executable_.parameters()[arguments.size()].symbol().name;
    arguments.emplace_back("", values_in(bindings, function.value(), name));
  }
  std::deque<std::vector<double>> tabulations;
  std::deque<std::vector<float>> narrowed;
  const auto pass = [&](const std::vector<double>& values) {
    arguments.emplace_back("", is_single_precision_
                                   ? Buffer{narrowed.emplace_back(values.begin(), values.end())}
                                   : Buffer{values});
  };
  arguments.emplace_back("", rule.points.count);
  pass(rule.points.coordinates);
  pass(rule.weights);
  for (const auto& [basis, order] : tables_) {
    pass(tabulations.emplace_back(rule.points.count > 0 ? basis->tabulate(order, rule.points)
                                                        : std::vector<double>{}));
  }
  executable_.call(arguments);
}

}  // namespace gemcut::forms
