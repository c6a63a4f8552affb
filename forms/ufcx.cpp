// Writes the descriptors of UFCx, which tell a caller about the kernels.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/backends/jit.hpp>
#include <gemcut/coffee/print.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/forms/ufcx.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

using coffee::Designated;
using coffee::Name;
using coffee::Value;
using CExpr = coffee::Expr;
using CExprs = std::vector<CExpr>;

CExprs names_of(const Exprs& functions, char stem) {
  CExprs names;
  for (const Expr& function : functions) {
    const std::string& name = terminal_of(function.value())->name;
    names.emplace_back(
        coffee::String{name.empty() ? fmt::format("{}{}", stem, names.size()) : name});
  }
  return names;
}

template <class Numbers>
CExprs numbers(const Numbers& values) {
  return {values.begin(), values.end()};
}

CExpr address_of(const CExpr& object) { return coffee::Unary{coffee::Prefix::address, object}; }

/// The shapes of the entities that get a kernel. A function on a mesh of entities settles it.
std::set<Cell> entity_cells_for(const Form& part, IntegralType type) {
  const Mesh mesh = mesh_of(part);
  const int dimension = entity_dimension(type, mesh);
  for (const Terminal& terminal : terminals_in(part.roots())) {
    if (terminal.mesh && terminal.mesh->dimension() == dimension && dimension < mesh.dimension()) {
      return {terminal.mesh->cell()};
    }
  }
  const std::vector<Cell> cells = entity_cells(mesh.cell(), dimension);
  return {cells.begin(), cells.end()};
}

bool are_alike(const Form& a, const Form& b) {
  return a.roots() == b.roots() &&
         std::ranges::equal(a.integrals(), b.integrals(), [](auto& x, auto& y) {
           return x.measure.type == y.measure.type && x.measure.mesh == y.measure.mesh &&
                  x.measure.quadrature == y.measure.quadrature;
         });
}

}  // namespace

/// The functions that a descriptor lists.
struct UfcxWriter::Listed {
  Listed(const gem::Exprs& roots, const Declared& declared)
      : constants(declared.constants.value_or(constants_in(roots))) {
    const Exprs occurring = coefficients_in(roots);
    int position = 0;
    for (const Expr& coefficient : declared.coefficients.value_or(occurring)) {
      if (std::ranges::contains(occurring, coefficient.value(), &Expr::value)) {
        coefficients.push_back(coefficient);
        positions.emplace_back(position);
      }
      ++position;
    }
  }

  Exprs coefficients;
  CExprs positions;
  Exprs constants;
};

UfcxWriter::UfcxWriter(std::string prefix, Options options)
    : prefix_(std::move(prefix)),
      options_(std::move(options)),
      file_(backends::host_c(), target_for(options_.arch).vector_bytes),
      kernel_field_(fmt::format("tabulate_tensor_{}", name_of(options_.scalar_type))) {
  if (options_.device != Device::host) throw InputError("UFCx kernels run on the host");
}

std::string UfcxWriter::add(const NamedForm& named) {
  const Form& form = named.form;
  const Listed functions{form.roots(), named.declared};
  const std::size_t start = body_.size();
  CExprs integrals;
  CExprs ids;
  std::vector<int> offsets(6);
  std::vector<std::pair<Form, CExprs>> compiled;  // Subdomains often share their integrals.
  for (const auto& [type, id] : form.parts()) {
    const Form part = form.part(type, id);
    auto same =
        std::ranges::find_if(compiled, [&](auto& other) { return are_alike(other.first, part); });
    if (same == compiled.end()) {
      same = compiled.emplace(same, part, add_integrals(part, type, functions));
    }
    integrals.append_range(same->second);
    ids.resize(integrals.size(), id);
    std::fill(offsets.begin() + static_cast<int>(type) + 1, offsets.end(), integrals.size());
  }
  CExprs hashes;
  for (const Argument& argument : form.arguments()) {
    hashes.emplace_back(argument.space().layout().hash);
  }
  const int rank = options_.diagonal && form.rank() == 2 ? 1 : form.rank();
  hashes.resize(rank, 0);
  for (const Expr& f : functions.coefficients) {
    hashes.emplace_back(terminal_of(f.value())->space->layout().hash);
  }
  CExprs ranks;
  CExprs shapes;
  for (const Expr& constant : functions.constants) {
    ranks.emplace_back(constant.rank());
    shapes.push_back(
        array(coffee::Const{Value{"int", "constant_shape"}}, numbers(constant.shape())));
  }
  CExprs fields{
      Designated{"rank", rank},
      Designated{"num_coefficients", std::ssize(functions.coefficients)},
      Designated{"original_coefficient_positions",
                 array(Value{"int", "positions"}, functions.positions)},
      Designated{"coefficient_name_map",
                 strings("coefficient_names", names_of(functions.coefficients, 'w'))},
      Designated{"num_constants", std::ssize(functions.constants)},
      Designated{"constant_ranks", array(coffee::Const{Value{"int", "constant_ranks"}}, ranks)},
      Designated{"constant_shapes",
                 array(coffee::Pointer{coffee::Const{Value{"int", "constant_shapes"}}}, shapes)},
      Designated{"constant_name_map",
                 strings("constant_names", names_of(functions.constants, 'c'))},
      Designated{"finite_element_hashes", array(Value{"uint64_t", "element_hashes"}, hashes)},
      Designated{"form_integrals",
                 array(coffee::Pointer{Value{"ufcx_integral", "integrals"}}, integrals)},
      Designated{"form_integral_ids", array(Value{"int", "integral_ids"}, ids)},
      Designated{"form_integral_offsets",
                 array(Value{"int", "integral_offsets"}, numbers(offsets))}};
  const std::string text =
      to_source(coffee::Module{{body_.begin() + std::ptrdiff_t(start), body_.end()}});
  fields.insert(fields.begin(), Designated{"signature", coffee::String{backends::digest(text)}});
  return export_as("form", named.name, std::move(fields));
}

std::string UfcxWriter::add(const NamedExpression& named) {
  const Listed functions{{named.expr.value()}, named.declared};
  const ElementProgram element =
      expression_program(named.expr, named.points, named.mesh, options_, ufcx_convention);
  const UfcxKernel kernel = add_kernel(element, functions);
  return export_as(
      "expression", named.name,
      {Designated{kernel_field_, Name{kernel.name}},
       Designated{"num_coefficients", std::ssize(functions.coefficients)},
       Designated{"num_constants", std::ssize(functions.constants)},
       Designated{"original_coefficient_positions",
                  array(Value{"int", "positions"}, functions.positions)},
       Designated{"coefficient_names",
                  strings("coefficient_names", names_of(functions.coefficients, 'w'))},
       Designated{"constant_names", strings("constant_names", names_of(functions.constants, 'c'))},
       Designated{"num_points", named.points.count},
       Designated{"entity_dimension", named.points.dimension},
       Designated{"points", array(coffee::Const{Value{"double", "points"}},
                                  numbers(named.points.coordinates))},
       Designated{"value_shape",
                  array(coffee::Const{Value{"int", "value_shape"}}, numbers(named.expr.shape()))},
       Designated{"num_components", named.expr.rank()},  // Callers take it for the rank.
       Designated{"rank", int{named.argument || !arguments_in({named.expr.value()}).empty()}},
       Designated{"coordinate_element_hash", element.mesh ? element.mesh->coordinates().hash : 0}});
}

CExpr UfcxWriter::define(coffee::Declarator declarator, CExpr value) {
  const Name name{declarator.name = file_.names().fresh(declarator.name)};
  body_.emplace_back(coffee::Initializer{coffee::Static{std::move(declarator)}, std::move(value)});
  return name;
}

/// C has no empty arrays.
CExpr UfcxWriter::array(coffee::Declarator entry, CExprs entries) {
  if (entries.empty()) return Name{"NULL"};
  return define(coffee::ArrayOf{std::move(entry)}, coffee::Braces{std::move(entries)});
}

CExpr UfcxWriter::strings(const char* name, CExprs entries) {
  return array(coffee::Pointer{coffee::Const{Value{"char", name}}}, std::move(entries));
}

UfcxKernel UfcxWriter::add_kernel(const ElementProgram& element, const Listed& functions) {
  UfcxKernel kernel =
      write_ufcx_kernel(element, functions.coefficients, functions.constants, options_, file_);
  body_.insert(body_.end(), {coffee::Module{kernel.definitions}, coffee::Line{}});
  return kernel;
}

CExprs UfcxWriter::add_integrals(const Form& part, IntegralType type, const Listed& functions) {
  CExprs integrals;
  for (const Cell cell : entity_cells_for(part, type)) {
    Options options = options_;
    options.entity_cell = cell;
    const ElementProgram element = integral_program(part, options, ufcx_convention);
    const UfcxKernel kernel = add_kernel(element, functions);
    const std::vector<int> enabled(kernel.reads_coefficient.begin(),
                                   kernel.reads_coefficient.end());
    const CExprs fields{
        Designated{"enabled_coefficients",
                   array(coffee::Const{Value{"bool", "enabled_coefficients"}}, numbers(enabled))},
        Designated{kernel_field_, Name{kernel.name}},
        Designated{"needs_facet_permutations", int{element.needs_permutations}},
        Designated{"coordinate_element_hash", element.mesh->coordinates().hash},
        Designated{"domain", static_cast<int>(cell)}};
    integrals.push_back(
        address_of(define(Value{"ufcx_integral", "integral"}, coffee::Braces{fields})));
  }
  return integrals;
}

std::string UfcxWriter::export_as(const std::string& kind, const std::string& name, CExprs fields) {
  const std::string symbol = fmt::format("{}_{}_{}", kind, coffee::identifier_characters(prefix_),
                                         coffee::symbol_characters(name));
  if (!symbols_.insert(symbol).second) {
    throw InputError(
        fmt::format("two {}s would both be exported as {}; rename '{}'", kind, symbol, name));
  }
  const coffee::Pointer pointer{Value{"ufcx_" + kind, symbol}};
  const CExpr descriptor =
      define(Value{"ufcx_" + kind, "descriptor"}, coffee::Braces{std::move(fields)});
  body_.emplace_back(coffee::Initializer{pointer, address_of(descriptor)});
  declarations_.emplace_back(coffee::Specified{"extern", pointer});
  return symbol;
}

coffee::Comment UfcxWriter::banner() const {
  return {fmt::format("Generated by gemcut, in {}.", name_of(options_.scalar_type))};
}

std::string UfcxWriter::header() const {
  using coffee::Line;
  return to_source(
      coffee::Module{{banner(), Line{"#pragma once"}, Line{}, coffee::Include{"ufcx.h"}, Line{},
                      coffee::ExternCBlock{declarations_}}});
}

std::string UfcxWriter::source() const {
  return to_source(coffee::Module{{banner(), coffee::Include{"ufcx.h"}, coffee::Include{"stdlib.h"},
                                   coffee::Module{file_.definitions()}, coffee::Module{body_}}});
}

}  // namespace gemcut::forms
