// gemcut::gem: tensor algebra with free indices, its rewrites and its reference interpreter.
#pragma once

#include <gemcut/gem/error.hpp>
#include <gemcut/gem/expr.hpp>
#include <gemcut/gem/interpreter.hpp>
#include <gemcut/gem/print.hpp>
#include <gemcut/gem/program.hpp>
#include <gemcut/gem/scalar.hpp>
#include <gemcut/gem/substitute.hpp>
#include <gemcut/gem/tensor.hpp>
#include <gemcut/gem/traversal.hpp>
