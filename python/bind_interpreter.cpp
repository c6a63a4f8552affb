// Binds the evaluation of forms by gem's interpreter, with no pass and no C compiler.
#include "bind_interpreter.hpp"

#include <algorithm>

#include <nanobind/stl/complex.h>
#include <nanobind/stl/vector.h>

#include <gemcut/forms/ufcx.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::python {
namespace {

namespace nb = nanobind;
using namespace forms;
using namespace nb::literals;

using Entries = std::vector<gem::Complex>;

const Convention convention{gem::Output::Mode::overwrite, true};

/// `arrays` are the coordinates, each declared coefficient and constant, the entities and their
/// permutations.
Entries interpret(const ElementProgram& element, const Declared& declared,
                  const std::vector<Entries>& arrays) {
  Exprs functions = declared.coefficients.value();
  functions.append_range(declared.constants.value());
  std::vector<std::size_t> places{0};
  for (const Expr& function : element.functions) {
    places.push_back(1 + std::ranges::find(functions, function.value(), &Expr::value) -
                     functions.begin());
  }
  places.insert(places.end(), {functions.size() + 1, functions.size() + 2});

  const gem::Exprs& parameters = element.program.parameters;
  gem::Values values;
  for (std::size_t k = 1; k < parameters.size(); ++k) {
    const Entries& entries = arrays.at(places[k - 1]);
    values[parameters[k].symbol().name].assign(entries.begin(), entries.end());
  }
  values = gem::interpret(element.program, std::move(values));
  Entries tensor;
  for (const gem::Number& entry : values.at(parameters.front().symbol().name)) {
    tensor.push_back(gem::as_complex(entry));
  }
  return tensor;
}

}  // namespace

void bind_interpreter(nb::module_& m) {
  m.def(
      "interpret",
      [](const NamedForm& named, Options options, const std::vector<Entries>& arrays, int type,
         int subdomain, int entity_cell) {
        options.entity_cell = static_cast<Cell>(entity_cell);
        const Form part = named.form.part(static_cast<IntegralType>(type), subdomain);
        return interpret(integral_program(part, options, convention), named.declared, arrays);
      },
      "form"_a, "options"_a, "arrays"_a, "type"_a, "subdomain"_a, "entity_cell"_a);
  m.def(
      "interpret",
      [](const NamedExpression& named, const Options& options, const std::vector<Entries>& arrays) {
        return interpret(
            expression_program(named.expr, named.points, named.mesh, options, convention),
            named.declared, arrays);
      },
      "expression"_a, "options"_a, "arrays"_a);
}

}  // namespace gemcut::python
