// Meshes and function spaces. They describe one cell; the toolkit keeps the real ones.
#pragma once

#include <compare>

#include <gemcut/forms/element.hpp>

namespace gemcut::forms {

/// Each one constructed is a different mesh. Copies are the same mesh.
class Mesh {
 public:
  /// With Lagrange coordinates. The geometric dimension is the cell's unless it is given.
  explicit Mesh(Cell cell, int degree = 1, std::optional<int> geometric_dimension = std::nullopt);
  /// With a copy of this scalar element for each coordinate.
  Mesh(Cell cell, const Element& scalar, std::optional<int> geometric_dimension = std::nullopt);

  Cell cell() const { return data_->cell; }
  int dimension() const { return dimension_of(cell()); }
  int geometric_dimension() const { return data_->geometric_dimension; }
  const Layout& coordinates() const { return data_->coordinates; }
  int node_count() const { return coordinates().blocks.front().basis->traits().dof_count; }
  bool is_affine() const;

  bool operator==(const Mesh& other) const { return data_ == other.data_; }
  std::strong_ordering operator<=>(const Mesh& other) const {
    return data_->serial <=> other.data_->serial;
  }

 private:
  struct Data {
    Cell cell;
    int geometric_dimension;
    Layout coordinates;
    std::uint64_t serial;
  };
  std::shared_ptr<const Data> data_;
};

/// Two spaces are the same if their meshes and their elements are.
class Space {
 public:
  Space(Mesh mesh, const Element& element);

  const Mesh& mesh() const { return mesh_; }
  const Layout& layout() const { return *layout_; }
  /// On one cell.
  int dof_count() const { return layout_->dof_count; }

  bool operator==(const Space& other) const { return std::is_eq(*this <=> other); }
  std::strong_ordering operator<=>(const Space& other) const;

 private:
  Mesh mesh_;
  std::shared_ptr<const Layout> layout_;
};

}  // namespace gemcut::forms
