// Binds domains, sparse matrices and matrix-free operators. Arrays that are read at later calls are
// never converted, and the caller keeps them alive.
#include "bind_assembly.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <gemcut/assembly.hpp>
#include <gemcut/forms.hpp>

namespace gemcut::python {
namespace {

namespace nb = nanobind;
using namespace assembly;
using namespace nb::literals;

using Array = nb::ndarray<nb::ro, nb::device::cpu>;
using Output = nb::ndarray<nb::device::cpu>;
using Indices = nb::ndarray<const std::int32_t, nb::c_contig, nb::device::cpu>;
using Given = std::tuple<forms::Expr, std::optional<Dofs>, Array>;

template <class Any>
Buffer buffer_of(const Any& array) {
  if (array.ndim() > 2) throw InputError("expected a vector or a matrix");
  const auto extent = [&](std::size_t k) {
    return k < array.ndim() ? std::int64_t(array.shape(k)) : 1;
  };
  const auto stride = [&](std::size_t k) {
    if (array.size() == 0) return k == 0 ? extent(1) : 1;  // NumPy's are then zero.
    return k < array.ndim() ? array.stride(k) : 1;
  };
  std::optional<Buffer> buffer;
  const auto take = [&]<class T>(T*) {
    if (array.dtype() != nb::dtype<T>()) return;
    using Entry = std::conditional_t<Any::ReadOnly, const T, T>;
    buffer.emplace(static_cast<Entry*>(array.data()), extent(0), extent(1), stride(0), stride(1));
  };
  std::apply([&](auto... types) { (take(types), ...); },
             std::tuple<std::int32_t*, std::int64_t*, float*, double*, std::complex<float>*,
                        gem::Complex*>{});
  if (!buffer) throw InputError("an array's dtype is not one of gemcut's");
  return *buffer;
}

/// Binds the constructor that a matrix and an operator have in common.
template <class T>
nb::class_<T> bilinear(nb::module_& m, const char* name) {
  return nb::class_<T>(m, name).def(
      "__init__",
      [](T* self, const forms::Form& form, const Domain& domain, const Dofs& rows,
         const Dofs& columns, const std::vector<Given>& given, const Array& scalar,
         std::string_view target, int threads) {
        Inputs inputs;
        for (const auto& [function, dofs, values] : given) {
          inputs.push_back(dofs ? Input{function, *dofs, buffer_of(values)}
                                : Input{function, buffer_of(values)});
        }
        new (self) T{form,
                     domain,
                     rows,
                     columns,
                     inputs,
                     {.scalar_type = buffer_of(scalar).dtype,
                      .device = backends::parse_target(target),
                      .threads = {threads}}};
      },
      "form"_a, "domain"_a, "rows"_a, "columns"_a, "inputs"_a, "scalar"_a, "target"_a, "threads"_a);
}

template <auto member>
auto pattern_array(const Matrix& matrix) {
  const std::vector<std::int32_t>& entries = [&]() -> auto& {
    const nb::gil_scoped_release unlocked;  // Another thread may be making the pattern.
    return matrix.pattern().*member;
  }();
  return nb::ndarray<nb::numpy, const std::int32_t>(entries.data(), {entries.size()});
}

/// The element tensors of one kind of integral. `values` has those of the coefficients and then of
/// the constants, and `entities` a number and a permutation for each side of each item.
void tabulate_batch(const forms::NamedForm& named, int type, const forms::Options& options,
                    const Output& tensors, const Array& coordinates,
                    const std::vector<Array>& values,
                    const std::vector<std::pair<int, int>>& entities) {
  std::vector<forms::Binding> bindings;
  for (const auto& functions : {named.declared.coefficients, named.declared.constants}) {
    for (const forms::Expr& function : functions.value()) {
      bindings.emplace_back(function, buffer_of(values.at(bindings.size())));
    }
  }
  std::vector<forms::Entity> sides;
  for (const auto& [number, permutation] : entities) sides.push_back({number, permutation});
  const Buffer result = buffer_of(tensors);
  compile_batch(named.form.part(static_cast<IntegralType>(type)), options)(
      result.rows, result, buffer_of(coordinates), bindings, sides);
}

}  // namespace

void bind_assembly(nb::module_& m) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  m.def("tabulate_batch", tabulate_batch);
  nb::class_<Domain>(m, "Domain")
      .def("__init__",
           [](Domain* self, const forms::Mesh& mesh, const Array& coordinates, const Array& nodes) {
             new (self) Domain{mesh, buffer_of(coordinates), buffer_of(nodes)};
           })
      .def("set_entities",
           [](Domain& self, int type, const Array& entities, int subdomain) {
             self.set_entities(static_cast<IntegralType>(type), buffer_of(entities), subdomain);
           })
      .def("set_orientations",
           [](Domain& self, const nb::ndarray<const std::uint32_t, nb::c_contig>& bits) {
             self.set_orientations({bits.data(), bits.size()});
           });
  nb::class_<Dofs>(m, "Dofs")
      .def("__init__",
           [](Dofs* self, const Domain& domain, const forms::Space& space, const Array& cell_dofs,
              std::int64_t count) { new (self) Dofs{domain, space, buffer_of(cell_dofs), count}; })
      .def("constrained", [](const Dofs& self, const Array& dofs, std::int64_t owned) {
        return self.constrained(buffer_of(dofs), owned);
      });
  bilinear<Matrix>(m, "Matrix")
      .def("row_starts", pattern_array<&Pattern::row_starts>, nb::rv_policy::reference_internal)
      .def("columns", pattern_array<&Pattern::columns>, nb::rv_policy::reference_internal)
      .def(
          "has_pattern",
          [](const Matrix& self, const Indices& starts, const Indices& columns) {
            const auto same = [](const Indices& given, const std::vector<std::int32_t>& own) {
              return std::equal(own.begin(), own.end(), given.data(), given.data() + given.size());
            };
            return same(starts, self.pattern().row_starts) && same(columns, self.pattern().columns);
          },
          Unlocked{})
      .def(
          "assemble",
          [](const Matrix& self, const Output& values) { self.assemble(buffer_of(values)); },
          Unlocked{});
  bilinear<Operator>(m, "Operator")
      .def(
          "apply",
          [](const Operator& self, const Array& x, const Output& y) {
            self.apply(buffer_of(x), buffer_of(y));
          },
          Unlocked{})
      .def(
          "apply_transpose",
          [](const Operator& self, const Array& x, const Output& y) {
            self.apply_transpose(buffer_of(x), buffer_of(y));
          },
          Unlocked{})
      .def(
          "diagonal",
          [](const Operator& self, const Output& diagonal) { self.diagonal(buffer_of(diagonal)); },
          Unlocked{})
      .def("stored_bytes", &Operator::stored_bytes, Unlocked{})
      .def("source", &Operator::source);
}

}  // namespace gemcut::python
