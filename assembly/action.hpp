// The product of one part's matrix with a vector, without the matrix.
#pragma once

#include <gemcut/assembly/mesh_program.hpp>
#include <gemcut/gem/passes/split_invariant.hpp>

namespace gemcut::assembly {

/// What does not depend on the vector, such as geometry or a tangent, is computed ahead and stored
/// where that makes a product cheaper.
struct Action {
  MeshProgram program;
  gem::InvariantSplit split;
  int lanes;
};

/// For the host, or for a device that is like it.
Action plan_action(const Part& part, const Assembler& assembler, const Dofs& columns, int lanes);
/// For a GPU.
Action plan_action_for_gpu(const Part& part, const Assembler& assembler, const Dofs& columns);

}  // namespace gemcut::assembly
