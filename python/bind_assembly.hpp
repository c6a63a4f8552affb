// Binds domains, sparse matrices and matrix-free operators.
#pragma once

#include <nanobind/nanobind.h>

namespace gemcut::python {

void bind_assembly(nanobind::module_& m);

}  // namespace gemcut::python
