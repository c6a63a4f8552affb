// The sparsity pattern of a matrix, and where in it each entry of each element matrix goes.
#pragma once

#include <gemcut/assembly/items.hpp>

namespace gemcut::assembly {

/// Compressed sparse rows, with the columns of each row in ascending order.
struct Pattern {
  std::vector<std::int32_t> row_starts;
  std::vector<std::int32_t> columns;
};

struct Insertion {
  Pattern pattern;
  /// For each part, as `MeshProgram::add_to_matrix` takes them.
  std::vector<IndexArray> positions;
};

/// The pattern holds the element matrices, and the diagonal entries of constrained DoFs.
Insertion plan_insertion(const std::vector<Part>& parts, const Dofs& rows, const Dofs& columns);

}  // namespace gemcut::assembly
