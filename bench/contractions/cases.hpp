// The eight batched contractions, as array programs.
#pragma once

#include <gemcut/gem/arrays.hpp>

#include "rivals.hpp"

namespace bench {

struct Case {
  std::string name;
  Contraction contraction;
  std::string subscripts;  ///< Row-major, and so with the rivals' axes reversed.
  std::string operands;    ///< a, b, s for the shared array, or c for it as a constant.
  gemcut::arrays::Shape a, b, shared;
  double flops;
};

const std::vector<Case>& contractions();

/// Over the size n and the placeholders that `operands` names. It zeroes four fifths of a sparse
/// case's `shared`.
gemcut::arrays::Array result_of(const Case& c, std::span<double> shared);

inline int volume(const gemcut::arrays::Shape& shape) {
  return int(*gemcut::gem::constant_size(shape));
}

}  // namespace bench
