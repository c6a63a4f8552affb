// Binds the expressions of the form language.
#pragma once

#include <nanobind/nanobind.h>

namespace gemcut::python {

void bind_language(nanobind::module_& module);

}  // namespace gemcut::python
