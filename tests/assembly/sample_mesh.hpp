// A small mesh in no order, on which forms are assembled and checked.
#pragma once

#include "forms/sample_cell.hpp"
#include "solvers/box.hpp"

namespace gemcut::test {

/// The unit box, with its inner vertices moved.
class SampleMesh : public demo::Box {
 public:
  explicit SampleMesh(forms::Cell cell, int steps = 3, bool shuffled = true);

  /// With `copies` of the element, if that is more than one.
  assembly::Dofs dofs(int degree, int copies = 1,
                      forms::Family family = forms::Family::lagrange) const;
  /// The DoFs of a Lagrange function.
  Reals interpolate(int degree, const Scalar& f) const;

  /// The dense matrix of a form over cells, summed here from the element kernel's. It has at most
  /// one coefficient, in the columns' space.
  Reals dense(const forms::Form& form, const assembly::Dofs& rows, const assembly::Dofs& columns,
              const Reals& coefficient = {}) const;

  assembly::Domain whole = domain();
};

Reals dense(const assembly::Matrix& matrix, std::int64_t columns);

}  // namespace gemcut::test
