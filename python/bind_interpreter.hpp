// Binds the evaluation of forms by gem's interpreter, with no pass and no C compiler.
#pragma once

#include <nanobind/nanobind.h>

namespace gemcut::python {

void bind_interpreter(nanobind::module_& module);

}  // namespace gemcut::python
