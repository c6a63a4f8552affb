// The sparsity pattern of a matrix, and where in it each entry of each element matrix goes.
#pragma once

#include <gemcut/assembly/matrix.hpp>
#include <gemcut/assembly/part.hpp>

namespace gemcut::assembly {

struct Insertion {
  Pattern pattern;
  /// For each part, as `MeshProgram::add_to_matrix` takes them.
  std::vector<IndexArray> positions;
};

/// The pattern holds the element matrices, and the diagonal entries of constrained DoFs.
Insertion plan_insertion(const std::vector<Part>& parts, const Dofs& rows, const Dofs& columns);

}  // namespace gemcut::assembly
