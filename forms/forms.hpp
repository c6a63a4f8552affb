// gemcut::forms: weak forms, and their compilation to element kernels.
#pragma once

#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/basix_element.hpp>
#include <gemcut/forms/calculus.hpp>
#include <gemcut/forms/checker.hpp>
#include <gemcut/forms/cut_kernel.hpp>
#include <gemcut/forms/device_source.hpp>
#include <gemcut/forms/form.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/forms/functions.hpp>
#include <gemcut/forms/geometry.hpp>
#include <gemcut/forms/kernel.hpp>
#include <gemcut/forms/reference_cell.hpp>
#include <gemcut/forms/ufcx.hpp>
#include <gemcut/gem/error.hpp>
