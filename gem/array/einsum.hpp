// Contractions, in Einstein's notation.
#pragma once

#include <gemcut/gem/array/array.hpp>
#include <gemcut/gem/array/subscripts.hpp>

namespace gemcut::arrays {

/// As `numpy.einsum`. The operands are contracted two at a time, in the order with the fewest
/// products; past six of them, the cheapest pair goes first.
Array einsum(std::string_view subscripts, const Arrays& operands);
Array einsum(const Subscripts& subscripts, const Arrays& operands);

template <class... Rest>
Array einsum(std::string_view subscripts, const Array& first, const Rest&... rest) {
  return einsum(subscripts, Arrays{first, rest...});
}

/// As `numpy.matmul`: the last two axes hold matrices, and the others broadcast.
Array matmul(const Array& a, const Array& b);

}  // namespace gemcut::arrays
