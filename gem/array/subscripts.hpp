// The subscripts of an einsum, read by NumPy's rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gemcut/gem/expr.hpp>

namespace gemcut::arrays {

/// Each letter, and each axis of the ellipsis, is a label. They are numbered from 0.
using Labels = std::vector<std::size_t>;

struct Subscripts {
  std::vector<Labels> operands;  ///< A label for each axis.
  Labels output;
  std::string letters;  ///< Of each label; a dot for an axis of the ellipsis.
};

/// `ranks` are those of the operands. Throws InputError where `numpy.einsum` raises ValueError.
Subscripts parse_subscripts(std::string_view text, const std::vector<std::size_t>& ranks);

/// The extent of each label. An extent of 1 stretches to that in another operand.
gem::Shape extents_of_labels(const Subscripts& subscripts, const std::vector<gem::Shape>& shapes);

}  // namespace gemcut::arrays
