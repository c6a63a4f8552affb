// What the generator and the program must agree on.
#pragma once

#include <mfem.hpp>

constexpr int degree = 2;  // Of the space, and of the curved mesh.

inline const mfem::IntegrationRule& rule_on(mfem::Geometry::Type shape) {
  return mfem::IntRules.Get(shape, 2 * degree + 2);
}
