// Forms and expressions as source files of batched kernels.
#include <set>

#include <fmt/format.h>

#include <gemcut/backends/device_code.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/forms/batch.hpp>
#include <gemcut/forms/device_source.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/print.hpp>

namespace gemcut::forms {

namespace {

constexpr const char* host_macro = "GEMCUT_HOST_TABLES";

std::string how_to_launch(const backends::DeviceCode& code) {
  using Intent = impero::Parameter::Intent;
  std::string text = "Each function takes these, in order:\n";
  for (const auto& [variable, intent] : code.parameters) {
    const char* use = intent == Intent::size      ? "by value"
                      : intent == Intent::in      ? "read"
                      : intent == Intent::scratch ? "scratch"
                                                  : "written";
    text += fmt::format("  {}: {}{}, {}\n", variable.symbol().name, name_of(variable.dtype()),
                        gem::to_string(variable.shape()), use);
  }
  for (std::size_t k = 0; k < code.tables.size(); ++k) {
    text += fmt::format("  tables{}: {}{}, read\n", k, name_of(code.tables[k].dtype()),
                        gem::to_string(code.tables[k].shape()));
  }
  if (!code.tables.empty()) {
    text += fmt::format("To have the tables in C, define {} and include this file.\n", host_macro);
  }
  for (const auto& [function, groups, shape] : code.launches) {
    text += fmt::format("Launch {} on {} groups of ({}) work-items.\n", function,
                        gem::Printer{}.print(groups), fmt::join(shape, ", "));
  }
  return to_source(coffee::Comment{text}) + '\n';
}

const Convention convention{gem::Output::Mode::overwrite, false};

std::string source_for(const ElementProgram& element, const Options& options) {
  if (!is_accelerator(options.device)) throw InputError("a device's source is OpenCL or CUDA");
  const backends::DeviceCode code =
      generate_for_device(element.program, batch_for(element), {}, options.for_backend());
  if (code.tables.empty()) return how_to_launch(code) + code.source;
  return fmt::format("{}#ifndef {}\n{}\n#else\n{}\n#endif\n", how_to_launch(code), host_macro,
                     code.source, tables_for_the_host(code));
}

}  // namespace

std::map<std::string, std::string> device_sources(const Form& form, const Options& options) {
  std::map<std::string, std::string> sources;
  for (const auto& [type, subdomain] : form.parts()) {
    const Mesh mesh = mesh_of(form);
    const std::vector<Cell> cells = entity_cells(mesh.cell(), entity_dimension(type, mesh));
    const std::set<Cell> shapes(cells.begin(), cells.end());
    for (const Cell shape : shapes) {
      Options own = options;
      own.entity_cell = shape;
      std::string name{name_of(type)};
      if (subdomain != everywhere) name += fmt::format("_{}", subdomain);
      if (shapes.size() > 1) name += fmt::format("_{}", name_of(shape));
      sources[name] =
          source_for(integral_program(form.part(type, subdomain), own, convention), own);
    }
  }
  return sources;
}

std::string device_source(const Expr& expr, const Points& points, const Options& options,
                          const std::optional<Mesh>& mesh) {
  return source_for(expression_program(expr, points, mesh, options, convention), options);
}

}  // namespace gemcut::forms
