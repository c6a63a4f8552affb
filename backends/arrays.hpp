// The array language, and the means to compile and run it.
#pragma once

#include <gemcut/backends/array/kernel.hpp>
#include <gemcut/gem/arrays.hpp>
