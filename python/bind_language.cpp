// Binds the expressions of the form language.
#include "bind_language.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <gemcut/forms.hpp>
#include <gemcut/gem/scalar.hpp>

namespace gemcut::python {
namespace {

namespace nb = nanobind;
using namespace forms;

void bind_terminals(nb::module_& m) {
  nb::class_<Argument, Expr>(m, "Argument").def(nb::init<const Space&, int>());
  m.def("coefficient", [](const Space& space, std::string name) -> Expr {
    return Coefficient{space, std::move(name)};
  });
  m.def("constant", [](std::string name, std::vector<int> shape) -> Expr {
    return Constant{std::move(name), std::move(shape)};
  });
  m.def("geometry", [](std::string_view name, const Mesh& mesh) {
    const auto quantity = quantity_named(name);
    if (!quantity) {
      throw UnsupportedError("the geometric quantity " + std::string(name) + " is not supported");
    }
    return geometry(*quantity, mesh);
  });
  m.def("real_number", [](double value) { return Expr{value}; });
  m.def("complex_number", [](gem::Complex value) { return Expr{value}; });
  m.def("zero", zero).def("identity", identity).def("permutation_symbol", permutation_symbol);
}

/// UFL has made its implicit sums explicit, so these are the operators that make none.
void bind_index_notation(nb::module_& m) {
  nb::class_<Index>(m, "Index").def(nb::init<int>());
  m.def("add", [](const Expr& a, const Expr& b) { return Expr{a.value() + b.value()}; });
  m.def("multiply", [](const Expr& a, const Expr& b) { return Expr{a.value() * b.value()}; });
  m.def("divide", [](const Expr& a, const Expr& b) { return a / b; });
  m.def("indexed", [](const Expr& a, const std::vector<std::variant<int, Index>>& subscripts) {
    gem::Exprs all;
    for (const auto& subscript : subscripts) {
      std::visit([&](const auto& s) { all.emplace_back(s); }, subscript);
    }
    return Expr{a.value().at(all)};
  });
  m.def("sum", sum).def("as_tensor", as_tensor).def("as_vector", as_vector);
}

void bind_algebra(nb::module_& m) {
  using Unary = Expr (*)(const Expr&);
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Unary>>{{"perp", perp},
                                                            {"transpose", transpose},
                                                            {"tr", tr},
                                                            {"sym", sym},
                                                            {"skew", skew},
                                                            {"dev", dev},
                                                            {"det", det},
                                                            {"inv", inv},
                                                            {"cofac", cofac},
                                                            {"conj", conj},
                                                            {"real", real},
                                                            {"imag", imag},
                                                            {"abs", abs},
                                                            {"sqrt", sqrt},
                                                            {"exp", exp},
                                                            {"ln", ln},
                                                            {"sin", sin},
                                                            {"cos", cos},
                                                            {"tan", tan},
                                                            {"asin", asin},
                                                            {"acos", acos},
                                                            {"atan", atan},
                                                            {"sinh", sinh},
                                                            {"cosh", cosh},
                                                            {"tanh", tanh},
                                                            {"erf", erf},
                                                            {"div", div},
                                                            {"nabla_div", nabla_div},
                                                            {"curl", curl},
                                                            {"plus", plus},
                                                            {"minus", minus},
                                                            {"cell_avg", cell_avg},
                                                            {"facet_avg", facet_avg}}) {
    m.def(name, function);
  }
  using Binary = Expr (*)(const Expr&, const Expr&);
  for (const auto& [name, function] :
       std::initializer_list<std::pair<const char*, Binary>>{{"inner", inner},
                                                             {"outer", outer},
                                                             {"cross", cross},
                                                             {"atan2", atan2},
                                                             {"pow", pow},
                                                             {"min_value", min_value},
                                                             {"max_value", max_value},
                                                             {"diff", diff}}) {
    m.def(name, function);
  }
  m.def("dot", dot, nb::arg("a"), nb::arg("b"), nb::arg("count") = 1);
  m.def("whole_power", pow<std::int64_t>);
  m.def("bessel_j", bessel_j)
      .def("bessel_y", bessel_y)
      .def("bessel_i", bessel_i)
      .def("bessel_k", bessel_k);
  m.def("grad", grad).def("nabla_grad", nabla_grad);
  m.def("variable", nb::overload_cast<const Expr&, std::uint64_t>(variable));
  m.def("derivative", nb::overload_cast<const Expr&, const Replacements&>(derivative));
}

void bind_conditions(nb::module_& m) {
  const nb::class_<Condition> condition{m, "Condition"};
  using Comparison = Condition (*)(const Expr&, const Expr&);
  for (const auto& [name, function] : std::initializer_list<std::pair<const char*, Comparison>>{
           {"lt", operator<}, {"le", operator<=}, {"gt", operator>}, {"ge", operator>=}, {"eq", eq}, {"ne", ne}}) {
    m.def(name, function);
  }
  m.def("both", [](const Condition& a, const Condition& b) { return a && b; });
  m.def("either", [](const Condition& a, const Condition& b) { return a || b; });
  m.def("negation", [](const Condition& a) { return !a; });
  m.def("conditional", conditional);
}

}  // namespace

void bind_language(nb::module_& module) {
  const nb::class_<Expr> expr{module, "Expr"};
  bind_terminals(module);
  bind_index_notation(module);
  bind_algebra(module);
  bind_conditions(module);
}

}  // namespace gemcut::python
