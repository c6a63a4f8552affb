// From named arrays to the gem program that computes them.
#pragma once

#include <gemcut/gem/array/array.hpp>
#include <gemcut/gem/program.hpp>

namespace gemcut::arrays {

using NamedArrays = std::vector<std::pair<std::string, Array>>;

/// An output may be made from others. One that reads the placeholder of its own name is an update
/// in place, and that placeholder stands for the old value everywhere. The placeholder of any other
/// output stands for its result. The outputs are put in an order in which that holds.
gem::Program program_of(const NamedArrays& outputs, std::string name = "kernel");

}  // namespace gemcut::arrays
