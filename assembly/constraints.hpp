// What Dirichlet conditions do to the entries of a vector.
#pragma once

#include <gemcut/assembly/dofs.hpp>

namespace gemcut::assembly {

inline void zero_constrained(const Dofs& dofs, const Buffer& vector) {
  with_scalar_type(vector.dtype, [&]<class T>(T*) {
    for (const std::int32_t dof : dofs.constraints()) static_cast<T*>(vector.data)[dof] = 0;
  });
}

/// The constrained entries of `to` become what the identity makes of `from`, or of ones if that is
/// null. Those that are another process's become zero.
inline void apply_identity(const Dofs& dofs, const void* from, const Buffer& to) {
  with_scalar_type(to.dtype, [&]<class T>(T*) {
    for (const std::int32_t dof : dofs.constraints()) {
      const T value = from != nullptr ? static_cast<const T*>(from)[dof] : T{1};
      static_cast<T*>(to.data)[dof] = dofs.owns(dof) ? value : T{0};
    }
  });
}

}  // namespace gemcut::assembly
