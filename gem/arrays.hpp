// gemcut::arrays: a lazy array language, whose operations are functions that build gem nodes.
#pragma once

#include <gemcut/gem/array/calls.hpp>
#include <gemcut/gem/array/einsum.hpp>
#include <gemcut/gem/array/elementwise.hpp>
#include <gemcut/gem/array/outputs.hpp>
#include <gemcut/gem/array/rearrange.hpp>
#include <gemcut/gem/array/reductions.hpp>
#include <gemcut/gem/array/solve.hpp>
#include <gemcut/gem/error.hpp>
