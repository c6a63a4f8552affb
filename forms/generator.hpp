// For a program that writes kernels at build time. gemcut::generator holds its main().
#pragma once

#include <gemcut/forms.hpp>

/// The program defines this, to add its forms and expressions.
void add_kernels(gemcut::forms::UfcxWriter& writer);
