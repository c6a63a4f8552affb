// Binds the einsum of NumPy arrays.
#pragma once

#include <nanobind/nanobind.h>

namespace gemcut::python {

void bind_einsum(nanobind::module_& module);

}  // namespace gemcut::python
