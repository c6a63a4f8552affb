// The extension module gemcut._core: spaces, forms and their compilation.
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <gemcut/backends/jit.hpp>
#include <gemcut/forms.hpp>
#include <gemcut/forms/cached.hpp>

#include "bind_assembly.hpp"
#include "bind_einsum.hpp"
#include "bind_interpreter.hpp"
#include "bind_language.hpp"

namespace gemcut::python {
namespace {

namespace nb = nanobind;
using namespace forms;
using namespace nb::literals;

using Array = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using Tabulate = std::function<Array(int order, const std::vector<double>& points, int count)>;

std::vector<double> entries_of(const Array& array) {
  return {array.data(), array.data() + array.size()};
}

Points to_points(const Array& array) {
  if (array.ndim() != 2) throw InputError("points must be an array with a row for each point");
  return {static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0)), entries_of(array)};
}

/// An element of Basix, which Python functions tabulate.
class CallbackBasis final : public Basis {
 public:
  CallbackBasis(BasisTraits traits, Tabulate tabulate, std::function<Array()> transformations)
      : Basis(std::move(traits)),
        tabulate_(std::move(tabulate)),
        transformations_(std::move(transformations)) {}

  bool is_fixed_by_its_values() const override { return true; }

  std::vector<double> tabulate(int order, const Points& points) const override {
    return entries_of(tabulate_(order, points.coordinates, points.count));
  }

  std::vector<double> base_transformations() const override {
    return entries_of(transformations_());
  }

 private:
  Tabulate tabulate_;
  std::function<Array()> transformations_;
};

void bind_spaces(nb::module_& m) {
  nb::class_<Rule>(m, "Rule").def("__init__",
                                  [](Rule* rule, const Array& points, const Array& weights) {
                                    new (rule) Rule{to_points(points), entries_of(weights)};
                                  });
  const nb::class_<Element> element{m, "Element"};
  m.def(
      "element",
      [](Tabulate tabulate, std::function<Array()> transformations, std::string signature, int cell,
         int dof_count, int degree, std::vector<int> value_shape, int map, bool continuous,
         bool shares_dofs, bool macro, bool transforms_dofs, std::uint64_t hash) {
        BasisTraits traits{std::move(signature),
                           static_cast<Cell>(cell),
                           dof_count,
                           degree,
                           std::move(value_shape),
                           static_cast<Map>(map),
                           continuous,
                           shares_dofs,
                           macro,
                           transforms_dofs,
                           hash};
        return Element{std::make_shared<CallbackBasis>(std::move(traits), std::move(tabulate),
                                                       std::move(transformations))};
      },
      "tabulate"_a, "transformations"_a, "signature"_a, "cell"_a, "dof_count"_a, "degree"_a,
      "value_shape"_a, "map"_a, "continuous"_a, "shares_dofs"_a, "macro"_a, "transforms_dofs"_a,
      "hash"_a);
  m.def("quadrature_element", [](Rule rule, int map) {
    return quadrature_element(std::move(rule), static_cast<Map>(map));
  });
  m.def("real_element", real_element)
      .def("blocked", blocked)
      .def("symmetric", symmetric)
      .def("mixed", mixed);
  nb::class_<Mesh>(m, "Mesh").def("__init__",
                                  [](Mesh* mesh, int cell, const Element& scalar, int dimension) {
                                    new (mesh) Mesh{static_cast<Cell>(cell), scalar, dimension};
                                  });
  nb::class_<Space>(m, "Space").def(nb::init<Mesh, const Element&>());
}

void bind_forms(nb::module_& m) {
  nb::class_<Integral>(m, "Integral")
      .def(
          "__init__",
          [](Integral* integral, const Expr& integrand, int type, const Mesh& mesh,
             std::vector<int> subdomains, std::optional<int> degree, std::string_view scheme,
             std::optional<Rule> rule, Exprs shape_directions) {
            const Quadrature quadrature{degree, rule ? Scheme::standard : parse_scheme(scheme),
                                        std::move(rule)};
            new (integral)
                Integral{integrand,
                         {static_cast<IntegralType>(type), mesh, std::move(subdomains), quadrature},
                         std::move(shape_directions)};
          },
          "integrand"_a, "type"_a, "mesh"_a, "subdomains"_a, "degree"_a.none(), "scheme"_a,
          "rule"_a.none(), "shape_directions"_a);
  nb::class_<Form>(m, "Form").def(nb::init<std::vector<Integral>, const std::vector<Argument>&>());
}

void bind_writer(nb::module_& m) {
  nb::class_<Options>(m, "Options")
      .def(
          "__init__",
          [](Options* options, std::string_view scalar_type, bool diagonal, std::string_view arch,
             std::string_view target, decltype(Options::warn) warn,
             const std::optional<decltype(Options::observer)>& observer) {
            new (options) Options{.scalar_type = parse_scalar_type(scalar_type),
                                  .diagonal = diagonal,
                                  .device = backends::parse_target(target),
                                  .arch = backends::parse_arch(arch),
                                  .observer = observer.value_or(nullptr),
                                  .warn = std::move(warn)};
          },
          "scalar_type"_a, "diagonal"_a, "arch"_a, "target"_a, "warn"_a, "observer"_a.none());
  nb::class_<NamedForm>(m, "NamedForm")
      .def("__init__",
           [](NamedForm* named, std::string name, Form form, Exprs coefficients, Exprs constants) {
             new (named) NamedForm{
                 std::move(name), std::move(form), {std::move(coefficients), std::move(constants)}};
           });
  nb::class_<NamedExpression>(m, "NamedExpression")
      .def(
          "__init__",
          [](NamedExpression* named, std::string name, const Expr& expr, const Array& points,
             std::optional<Mesh> mesh, std::optional<Argument> argument, Exprs coefficients,
             Exprs constants) {
            new (named) NamedExpression{
                std::move(name),     expr,
                to_points(points),   std::move(mesh),
                std::move(argument), {std::move(coefficients), std::move(constants)}};
          },
          "name"_a, "expr"_a, "points"_a, "mesh"_a.none(), "argument"_a.none(), "coefficients"_a,
          "constants"_a);
  nb::class_<UfcxWriter>(m, "UfcxWriter")
      .def(nb::init<std::string, Options>())
      .def("add", nb::overload_cast<const NamedForm&>(&UfcxWriter::add))
      .def("add", nb::overload_cast<const NamedExpression&>(&UfcxWriter::add))
      .def("header", &UfcxWriter::header)
      .def("source", &UfcxWriter::source);
  m.def(
      "cached_ufcx",
      [](const std::string& prefix, const std::vector<UfcxItem>& items, const Options& options,
         const std::optional<std::filesystem::path>& cache) {
        UfcxFiles files = cached_ufcx(prefix, items, options, cache.value_or(""));
        return std::tuple{std::move(files.symbols), std::move(files.header),
                          std::move(files.source)};
      },
      "prefix"_a, "items"_a, "options"_a, "cache"_a.none());
  m.def("device_sources", [](const NamedForm& named, const Options& options) {
    return device_sources(named.form, options);
  });
  m.def("device_source", [](const NamedExpression& named, const Options& options) {
    return device_source(named.expr, named.points, options, named.mesh);
  });
  m.def("identifier_characters", coffee::identifier_characters);
  m.def(
      "build_library",
      [](const std::string& source, std::vector<std::string> flags,
         std::vector<std::string> libraries, const std::optional<std::filesystem::path>& cache) {
        return backends::build_library(
            source, {std::move(flags), std::move(libraries), cache.value_or("")});
      },
      "source"_a, "flags"_a, "libraries"_a, "cache"_a.none());
}

}  // namespace
}  // namespace gemcut::python

NB_MODULE(_core, module) {
  const nanobind::exception<gemcut::Error> error{module, "Error", PyExc_RuntimeError};
  module.attr("version") = GEMCUT_VERSION;
  // Interpreters need not free their objects at exit.
  nanobind::set_leak_warnings(false);
  gemcut::python::bind_spaces(module);
  gemcut::python::bind_language(module);
  gemcut::python::bind_forms(module);
  gemcut::python::bind_writer(module);
  gemcut::python::bind_interpreter(module);
  gemcut::python::bind_einsum(module);
  gemcut::python::bind_assembly(module);
}
