// The values of the geometric quantities, in terms of samples.
#pragma once

#include <gemcut/forms/cell_map.hpp>
#include <gemcut/forms/geometry.hpp>

namespace gemcut::forms {

/// The quantity for the mesh whose cells `map` maps. Throws if the site does not have it.
Expr value_of(Quantity quantity, const CellMap& map);

/// The same map at a new site: a rule of this degree over the entity that `map` maps.
CellMap with_rule(const CellMap& map, int degree);

/// The integral of a function of samples at the site of `map`, evaluated.
gem::Expr integrate(const gem::Expr& scalar, const CellMap& map);

}  // namespace gemcut::forms
