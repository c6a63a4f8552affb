// DOF transformations as tensor algebra, for elements whose basis functions on a shared edge or
// face depend on how the cell lies.
//
// The mesh's basis functions on a cell are T times the element's. So a vector is multiplied by T,
// and a coefficient's DoFs by its transpose. T is a product of one factor for each bit of the
// cell's orientation, and each factor blends two results, so that there is no branch.
#pragma once

#include <gemcut/forms/space.hpp>
#include <gemcut/gem/expr.hpp>

namespace gemcut::assembly {

bool transforms_dofs(const forms::Space& space);

/// T, or its transpose, times `entries`, which are a cell's or those of two cells in turn. `bits`
/// is an array of zeros and ones, with shape (cells, `orientation_bit_count`).
gem::Exprs transformed(gem::Exprs entries, const forms::Space& space, const gem::Expr& bits,
                       bool transposed);

}  // namespace gemcut::assembly
