// The values of the geometric quantities, in terms of samples.

#include <fmt/core.h>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/quantities.hpp>
#include <gemcut/gem.hpp>

namespace gemcut::forms {
namespace {

using Pairs = std::vector<std::vector<int>>;

[[noreturn]] void refuse(Quantity quantity, std::string_view reason) {
  throw UnsupportedError(fmt::format("{} {}", name_of(quantity), reason));
}

Cell shape_of(const CellMap& map) {
  return map.is_entity() ? map.site().entity_cell : map.site().cell;
}

/// The site of `map` with other points, on the entity that it maps.
CellMap with_points(const CellMap& map, Rule rule, bool permuted) {
  std::optional<Selectors> selectors = map.is_entity() ? map.site().selectors : std::nullopt;
  if (selectors && !permuted) selectors->permutation.reset();
  return map.at(map.samples().add(Site{map.site().cell, shape_of(map), std::move(rule), selectors}),
                map.dimension());
}

Expr length(const Expr& vector) {
  return vector.shape()[0] == 1 ? abs(vector[0]) : sqrt(dot(vector, vector));
}
Expr unit(const Expr& vector) { return vector * (1 / length(vector)); }

/// The vertices of what `map` maps: in space, or in the reference cell.
Exprs corners(const CellMap& map, bool physical = true) {
  const Points reference = vertices_of(shape_of(map));
  Exprs result;
  for (int v = 0; v < reference.count; ++v) {
    const auto first = reference.coordinates.begin() + std::ptrdiff_t{v} * reference.dimension;
    const Points vertex{reference.dimension, 1, {first, first + reference.dimension}};
    const auto placed = [&](int entity, int) {
      return place_on_entity(vertex, map.site().cell, entity, 0).coordinates;
    };
    result.push_back(physical ? with_points(map, {vertex, {1.0}}, false).position()
                              : map.reference_tensor({map.mesh().dimension()}, false, placed));
  }
  return result;
}

Exprs spans(const Exprs& points, const Pairs& pairs, int from = 0) {
  Exprs vectors;
  for (const std::vector<int>& pair : pairs) {
    vectors.push_back(points[pair[1 - from]] - points[pair[from]]);
  }
  return vectors;
}

Pairs edges_of(const CellMap& map) { return entities_of(shape_of(map), 1); }

/// The longest or the shortest distance between some pairs of vertices.
Expr extreme_distance(Quantity quantity, const CellMap& map) {
  if (map.mesh().coordinates().degree() > 1) refuse(quantity, "is not known for curved cells");
  if (map.dimension() == 0) refuse(quantity, "is not defined for a point");
  const Exprs points = corners(map);
  Pairs pairs = quantity == Quantity::cell_diameter ? Pairs{} : edges_of(map);
  for (int b = 0; quantity == Quantity::cell_diameter && b < std::ssize(points); ++b) {
    for (int a = 0; a < b; ++a) pairs.push_back({a, b});
  }
  const bool shortest =
      quantity == Quantity::min_cell_edge_length || quantity == Quantity::min_facet_edge_length;
  std::optional<Expr> best;
  for (const Expr& vector : spans(points, pairs)) {
    const Expr square = dot(vector, vector);
    best = !best ? square : shortest ? min_value(*best, square) : max_value(*best, square);
  }
  return sqrt(*best);
}

Expr volume(const CellMap& map) {
  const Mesh& mesh = map.mesh();
  if (mesh.is_affine() || map.dimension() == 0) return Expr{map.scale() * volume_of(shape_of(map))};
  // Where the scale is a polynomial, this rule is exact; the estimate is too low on some cells.
  const int exact = map.dimension() * mesh.coordinates().degree();
  const bool is_polynomial =
      map.dimension() == mesh.geometric_dimension() && mesh.cell() != Cell::pyramid;
  return Expr{integrate(1.0, with_rule(map, is_polynomial ? exact : 2 * exact + 12))};
}

Expr radius_of_circumsphere(const CellMap& map) {
  if (!map.mesh().is_affine()) {
    refuse(Quantity::circumradius, "is defined only for affine simplices");
  }
  // The centre c, from the first vertex, has 2 c . e = e . e for each edge e from there.
  const Expr J = map.jacobian();
  Exprs squares;
  for (int k = 0; k < map.dimension(); ++k) {
    squares.push_back(dot(transpose(J)[k], transpose(J)[k]));
  }
  return length(dot(as_vector(squares), inv(J))) / 2;
}

Expr normal_to_cell(const CellMap& map) {
  if (map.dimension() + 1 != map.mesh().geometric_dimension() || map.dimension() == 0) {
    refuse(Quantity::cell_normal, "needs a curve in the plane or a surface in space");
  }
  const Expr tangents = transpose(map.jacobian());
  return unit(map.dimension() == 1 ? perp(tangents[0]) : cross(tangents[0], tangents[1]));
}

Expr normal_to_reference_facet(const CellMap& map) {
  const Points normals = facet_normals(map.site().cell);
  return map.reference_tensor({normals.dimension}, false, [&](int facet, int) {
    const auto first = normals.coordinates.begin() + std::ptrdiff_t{facet} * normals.dimension;
    return std::vector<double>(first, first + normals.dimension);
  });
}

Expr reference_points(const CellMap& map) {
  const Site& site = map.site();
  if (site.passed != nullptr) {
    gem::Exprs entries;
    for (int axis = 0; axis < map.dimension(); ++axis) {
      entries.push_back(map.samples().opaque(site.passed->point()(axis)));
    }
    return Expr{gem::list_tensor(entries)};
  }
  return map.reference_tensor({map.dimension()}, true, [&](int entity, int permutation) {
    return (map.is_entity() ? site.rule.points
                            : place_on_entity(site.rule.points, site.cell, entity, permutation))
        .coordinates;
  });
}

Expr of_cell(Quantity quantity, const CellMap& map) {
  switch (quantity) {
    case Quantity::spatial_coordinate:
      return map.position();
    case Quantity::cell_coordinate:
      return reference_points(map);
    case Quantity::jacobian:
      return map.jacobian();
    case Quantity::jacobian_determinant:
      return det(map.jacobian());
    case Quantity::jacobian_inverse:
      return inv(map.jacobian());
    case Quantity::cell_normal:
      return normal_to_cell(map);
    case Quantity::cell_volume:
      return volume(map);
    case Quantity::circumradius:
      return radius_of_circumsphere(map);
    case Quantity::cell_vertices:
      return as_vector(corners(map));
    case Quantity::cell_edge_vectors:
      return as_vector(spans(corners(map), edges_of(map), 1));
    case Quantity::cell_origin:
      return corners(map).front();
    case Quantity::cell_orientation:
      return 1;
    case Quantity::reference_cell_volume:
      return volume_of(shape_of(map));
    case Quantity::reference_cell_edge_vectors:
      return as_vector(spans(corners(map, false), edges_of(map)));
    case Quantity::quadrature_weight:
      return Expr{map.samples().opaque(map.site().weights())};
    default:
      return extreme_distance(quantity, map);
  }
}

/// `map` is of the cell, and its site is on a facet or a ridge.
Expr of_entity(Quantity quantity, const CellMap& map) {
  const CellMap entity = map.at(map.site_number(), dimension_of(map.site().entity_cell));
  switch (quantity) {
    case Quantity::facet_normal:
      return unit(dot(normal_to_reference_facet(map), inv(map.jacobian())));
    case Quantity::reference_normal:
      return normal_to_reference_facet(map);
    case Quantity::facet_area:
      return volume(entity);
    case Quantity::facet_edge_vectors:
      return of_cell(Quantity::cell_edge_vectors, entity);
    case Quantity::reference_facet_edge_vectors:
      return of_cell(Quantity::reference_cell_edge_vectors, entity);
    case Quantity::facet_origin:
      return of_cell(Quantity::cell_origin, entity);
    case Quantity::facet_coordinate:
      return reference_points(entity);
    case Quantity::reference_facet_volume:
      return volume_of(shape_of(entity));
    case Quantity::facet_orientation:
      return map.reference_tensor({}, false, [&](int facet, int) {
        return std::vector<double>{facet_orientations(map.site().cell)[facet] ? 1.0 : 0.0};
      });
    case Quantity::facet_jacobian:
    case Quantity::ridge_jacobian:
      return map.jacobian() * map.tangents(false);
    case Quantity::facet_jacobian_determinant:
    case Quantity::ridge_jacobian_determinant:
      return Expr{entity.scale()};
    case Quantity::facet_jacobian_inverse:
    case Quantity::ridge_jacobian_inverse:
      return inv(map.jacobian() * map.tangents(false));
    case Quantity::cell_facet_jacobian:
    case Quantity::cell_ridge_jacobian:
      return map.tangents(false);
    default:
      return extreme_distance(quantity, entity);
  }
}

}  // namespace

Expr value_of(Quantity quantity, const CellMap& map) {
  const auto codimension = codimension_of(quantity);
  if (!codimension) return of_cell(quantity, map);
  if (map.is_entity() || dimension_of(map.site().entity_cell) != map.dimension() - *codimension) {
    throw InputError(fmt::format("{} is defined only on the {} of the mesh that is integrated over",
                                 name_of(quantity), codimension == 1 ? "facets" : "ridges"));
  }
  return of_entity(quantity, map);
}

CellMap with_rule(const CellMap& map, int degree) {
  return with_points(map, make_rule(shape_of(map), degree), true);
}

gem::Expr integrate(const gem::Expr& scalar, const CellMap& map) {
  const gem::Expr integrand = map.samples().evaluate({scalar * map.scale()}).front();
  return map.samples().opaque(gem::index_sum(map.site().indices, map.site().weights() * integrand));
}

}  // namespace gemcut::forms
