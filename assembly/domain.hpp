// A toolkit's mesh, as plain arrays.
#pragma once

#include <map>
#include <set>
#include <span>

#include <gemcut/assembly/buffers.hpp>
#include <gemcut/forms/form.hpp>

namespace gemcut::assembly {

using forms::IntegralType;

/// It refers to the coordinates, which are read at each assembly, and keeps a copy of the rest.
/// Copies are cheap. Each function throws if an array has the wrong size or an index out of range.
class Domain {
 public:
  /// `coordinates` has a row for each node, and `cell_nodes` one for each cell. A row of
  /// coordinates is as long as the geometric dimension, unless they are a matrix that has more
  /// columns. They may be a DeviceArray, which keeps the columns of a matrix that it is made from,
  /// but then only operators on its device can use the domain.
  Domain(forms::Mesh mesh, const BoundBuffer& coordinates, const Buffer& cell_nodes);

  /// Refers to other coordinates, which must be laid out as the old ones were.
  Domain& set_coordinates(const BoundBuffer& coordinates);

  /// Lists what a measure runs over. A cell is its number; a facet, a ridge or a vertex is a cell
  /// and its number in that cell; an interior facet is two such pairs, the plus side first. `dx`
  /// runs over all cells unless it is given a list.
  Domain& set_entities(IntegralType type, const Buffer& entities,
                       int subdomain = forms::everywhere);

  /// Makes the subdomains of a type from a marker for each entity that it has everywhere.
  Domain& set_markers(IntegralType type, std::span<const int> markers);

  /// How each cell lies on its neighbours, as `orientations_of` and DOLFINx give it. Interior
  /// facets need it, and so do elements whose DoFs are transformed, such as Nédélec's.
  Domain& set_orientations(std::span<const std::uint32_t> orientations);

  const forms::Mesh& mesh() const { return mesh_; }
  const Buffer& coordinates() const { return coordinates_; }
  const IndexArray& cell_nodes() const { return cell_nodes_; }
  std::int64_t cell_count() const { return std::ssize(*cell_nodes_) / mesh_.node_count(); }

  // These throw if they have not been set.
  IndexArray entities(IntegralType type, int subdomain) const;
  std::span<const std::uint32_t> orientations() const;

 private:
  /// `coordinates` as a matrix with a row for each node. Throws unless they are dense reals.
  Buffer as_rows(Buffer coordinates) const;

  forms::Mesh mesh_;
  BoundBuffer coordinates_;
  IndexArray cell_nodes_;
  std::map<std::pair<IntegralType, int>, IndexArray> entities_;
  std::set<IntegralType> marked_;
  std::shared_ptr<const std::vector<std::uint32_t>> orientations_;
};

/// How many cells an entity of this type lies in.
constexpr int sides_of(IntegralType type) { return type == IntegralType::interior_facet ? 2 : 1; }

/// How many numbers stand for one in a list.
constexpr int width_of(IntegralType type) {
  return type == IntegralType::cell ? 1 : 2 * sides_of(type);
}

}  // namespace gemcut::assembly
