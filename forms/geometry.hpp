// Geometric quantities of a mesh, with the meanings that UFL gives them.
#pragma once

#include <gemcut/forms/expr.hpp>
#include <gemcut/forms/space.hpp>

namespace gemcut::forms {

enum class Quantity : std::uint8_t {
  spatial_coordinate,
  cell_coordinate,  ///< On the reference cell.
  jacobian,
  jacobian_determinant,
  jacobian_inverse,
  cell_normal,
  cell_volume,
  circumradius,
  cell_diameter,
  min_cell_edge_length,
  max_cell_edge_length,
  cell_vertices,
  cell_edge_vectors,
  cell_origin,
  cell_orientation,
  reference_cell_volume,
  reference_cell_edge_vectors,
  quadrature_weight,
  // On facets only.
  facet_normal,
  facet_area,
  min_facet_edge_length,
  max_facet_edge_length,
  facet_edge_vectors,
  facet_origin,
  facet_orientation,
  facet_coordinate,
  facet_jacobian,
  facet_jacobian_determinant,
  facet_jacobian_inverse,
  cell_facet_jacobian,
  reference_normal,
  reference_facet_volume,
  reference_facet_edge_vectors,
  // On ridges only.
  ridge_jacobian,
  ridge_jacobian_determinant,
  ridge_jacobian_inverse,
  cell_ridge_jacobian,
};

/// The name of the quantity's class in UFL.
std::string_view name_of(Quantity quantity);
std::optional<Quantity> quantity_named(std::string_view name);

/// How many dimensions below the cell's an integral's entities must be, if that matters.
std::optional<int> codimension_of(Quantity quantity);

/// Whether it is the same all over a cell or a facet.
bool is_piecewise_constant(Quantity quantity, const Mesh& mesh);

/// Whether both sides of an interior facet agree on it, so that it needs no restriction.
bool is_single_valued(Quantity quantity);

Expr geometry(Quantity quantity, const Mesh& mesh);

inline Expr coordinate(const Mesh& mesh) { return geometry(Quantity::spatial_coordinate, mesh); }
inline Expr facet_normal(const Mesh& mesh) { return geometry(Quantity::facet_normal, mesh); }
inline Expr cell_volume(const Mesh& mesh) { return geometry(Quantity::cell_volume, mesh); }
inline Expr cell_diameter(const Mesh& mesh) { return geometry(Quantity::cell_diameter, mesh); }
inline Expr circumradius(const Mesh& mesh) { return geometry(Quantity::circumradius, mesh); }
inline Expr facet_area(const Mesh& mesh) { return geometry(Quantity::facet_area, mesh); }

}  // namespace gemcut::forms
