// What is known of each geometric quantity before it is evaluated.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <gemcut/forms/geometry.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

enum Varies : std::uint8_t { never, if_curved, always };

struct Facts {
  std::string_view name;
  /// A letter for each axis: g, t, f and r for the dimensions of space, the cell, a facet and a
  /// ridge; v and e for the cell's vertices and edges; d for a facet's edges.
  std::string_view shape;
  Varies varies = never;
  bool single_valued = false;
};

constexpr std::array<Facts, 37> table{{
    {"SpatialCoordinate", "g", always, true},
    {"CellCoordinate", "t", always},
    {"Jacobian", "gt", if_curved},
    {"JacobianDeterminant", "", if_curved},
    {"JacobianInverse", "tg", if_curved},
    {"CellNormal", "g", if_curved},
    {"CellVolume", ""},
    {"Circumradius", ""},
    {"CellDiameter", ""},
    {"MinCellEdgeLength", ""},
    {"MaxCellEdgeLength", ""},
    {"CellVertices", "vg"},
    {"CellEdgeVectors", "eg"},
    {"CellOrigin", "g"},
    {"CellOrientation", ""},
    {"ReferenceCellVolume", "", never, true},
    {"ReferenceCellEdgeVectors", "et"},
    {"QuadratureWeight", "", always, true},
    {"FacetNormal", "g", if_curved},
    {"FacetArea", "", never, true},
    {"MinFacetEdgeLength", "", never, true},
    {"MaxFacetEdgeLength", "", never, true},
    {"FacetEdgeVectors", "dg"},
    {"FacetOrigin", "g", never, true},
    {"FacetOrientation", ""},
    {"FacetCoordinate", "f", always, true},
    {"FacetJacobian", "gf", if_curved, true},
    {"FacetJacobianDeterminant", "", if_curved, true},
    {"FacetJacobianInverse", "fg", if_curved, true},
    {"CellFacetJacobian", "tf"},
    {"ReferenceNormal", "t"},
    {"ReferenceFacetVolume", "", never, true},
    {"ReferenceFacetEdgeVectors", "dt"},
    {"RidgeJacobian", "gr", if_curved},
    {"RidgeJacobianDeterminant", "", if_curved},
    {"RidgeJacobianInverse", "rg", if_curved},
    {"CellRidgeJacobian", "tr"},
}};

const Facts& facts(Quantity quantity) { return table.at(static_cast<std::size_t>(quantity)); }

int extent_of(char axis, const Mesh& mesh) {
  const Cell cell = mesh.cell();
  if (axis == 'g') return mesh.geometric_dimension();
  if (axis == 'v' || axis == 'e') {
    return static_cast<int>(entities_of(cell, axis == 'v' ? 0 : 1).size());
  }
  if (axis == 'd') return cell == Cell::tetrahedron ? 3 : cell == Cell::hexahedron ? 4 : 0;
  return mesh.dimension() - static_cast<int>(std::string_view{"tfr"}.find(axis));
}

}  // namespace

std::string_view name_of(Quantity quantity) { return facts(quantity).name; }

std::optional<Quantity> quantity_named(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Facts::name);
  if (found == table.end()) return std::nullopt;
  return static_cast<Quantity>(found - table.begin());
}

std::optional<int> codimension_of(Quantity quantity) {
  if (quantity < Quantity::facet_normal) return std::nullopt;
  return quantity < Quantity::ridge_jacobian ? 1 : 2;
}

bool is_piecewise_constant(Quantity quantity, const Mesh& mesh) {
  const bool straight_edges = mesh.cell() == Cell::quadrilateral &&
                              mesh.coordinates().degree() == 1 && mesh.geometric_dimension() == 2;
  if (quantity == Quantity::facet_normal && straight_edges) return true;
  return facts(quantity).varies == never ||
         (facts(quantity).varies == if_curved && mesh.is_affine());
}

bool is_single_valued(Quantity quantity) { return facts(quantity).single_valued; }

Expr geometry(Quantity quantity, const Mesh& mesh) {
  std::vector<int> shape;
  for (const char axis : facts(quantity).shape) shape.push_back(extent_of(axis, mesh));
  if (std::ranges::any_of(shape, [](int extent) { return extent < 1; })) {
    throw InputError(
        fmt::format("{} is not defined on the {}", name_of(quantity), name_of(mesh.cell())));
  }
  return to_expr({.kind = Terminal::Kind::geometry,
                  .name = std::string(name_of(quantity)),
                  .shape = shape,
                  .mesh = mesh,
                  .quantity = quantity});
}

}  // namespace gemcut::forms
