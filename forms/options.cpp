// How a form is compiled.
#include <gemcut/forms/options.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {

DType parse_scalar_type(std::string_view name) {
  for (const DType dtype : {DType::float32, DType::float64, DType::complex64, DType::complex128}) {
    if (name_of(dtype) == name) return dtype;
  }
  throw InputError("unknown scalar type '" + std::string(name) + "'");
}

}  // namespace gemcut::forms
