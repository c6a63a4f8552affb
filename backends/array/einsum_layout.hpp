// Restates an einsum in terms of how its operands lie in memory, so that few need a copy.
//
//     "...ji,...j" with a batch of shape (a, b), and the matrices transposed in memory
// ==> "eij,ej->ei" with e < a * b
#pragma once

#include <gemcut/backends/array/view.hpp>
#include <gemcut/gem/array/subscripts.hpp>

namespace gemcut::arrays {

struct EinsumLayout {
  /// The labels of each operand are distinct, and in the order of memory. Axes that stretch are
  /// dropped, and those that always go together are merged.
  Subscripts subscripts{};
  std::vector<std::int64_t> extents{};  ///< Of each label.
  std::vector<View> operands{};         ///< With those axes.
  /// With the axes that the user asked for. It is column-major if the operands are, as in NumPy.
  View result;
  std::optional<std::size_t> first_of_result{};  ///< The label that holds its first axis.
};

EinsumLayout lay_out_einsum(std::string_view text, std::span<const View> operands);

}  // namespace gemcut::arrays
