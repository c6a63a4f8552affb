// The product of one part's matrix with a vector, without the matrix.
#pragma once

#include <gemcut/assembly/mesh_kernel.hpp>

namespace gemcut::assembly {

/// What does not depend on the vector, such as geometry or a tangent, is computed ahead and stored
/// where that makes a product cheaper.
struct Action {
  Action(const Part& part, const Assembler& assembler, const Dofs& rows, const Dofs& columns);

  Store store;
  std::optional<MeshKernel> setup;  ///< It fills the store, if anything is in that.
  std::optional<MeshKernel> product;
};

}  // namespace gemcut::assembly
