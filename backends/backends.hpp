// gemcut::backends: turns a program into C, OpenCL C or CUDA, and builds and runs it.
#pragma once

#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/executable.hpp>
#include <gemcut/backends/jit.hpp>
#include <gemcut/backends/lower.hpp>
#include <gemcut/backends/pipeline.hpp>
#include <gemcut/gem.hpp>
