// From named arrays to the gem program that computes them.
#pragma once

#include <gemcut/gem/array/array.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::arrays {

using NamedArrays = std::vector<std::pair<std::string, Array>>;

/// An output may be made from others. A placeholder with the name of an output stands for it too:
/// in that output itself for its old value, and in the others for its new one. The outputs are put
/// in an order in which that holds.
gem::Program program_of(const NamedArrays& outputs, std::string name = "kernel");

}  // namespace gemcut::arrays
