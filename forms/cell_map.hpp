// The map from a reference cell to the physical one, at a site, in terms of samples.
#pragma once

#include <gemcut/forms/samples.hpp>

namespace gemcut::forms {

/// It serves the mesh that is integrated over, and meshes made of its cells or of its entities.
/// Only the first has coordinates; an entity's map is the cell's, restricted to it.
class CellMap {
 public:
  /// `coordinates` is the number of that field. `dimension` is the cell's or the site's entity's.
  CellMap(Samples& samples, int coordinates, int site, Side side, int dimension);

  Samples& samples() const { return samples_; }
  int site_number() const { return site_; }
  const Site& site() const { return samples_.site(site_); }
  Side side() const { return side_; }
  const Mesh& mesh() const { return samples_.field(coordinates_).space.mesh(); }
  int dimension() const { return dimension_; }
  bool is_entity() const { return dimension_ < mesh().dimension(); }

  /// The same map at another site, or restricted to the entity of this one.
  CellMap at(int site, int dimension) const {
    return {samples_, coordinates_, site, side_, dimension};
  }

  Expr position() const;
  Expr jacobian() const;
  /// How the entity's reference axes lie in the reference cell: (cell's dimension, entity's).
  Expr tangents(bool permuted = true) const;
  /// The ratio of the physical measure to the reference one.
  gem::Expr scale() const;

  /// The physical value of a block of a field.
  Expr push_forward(int field, int block) const;

  /// The derivative of a scalar function of samples along a reference axis.
  gem::Expr partial(const gem::Expr& scalar, int axis) const;

  /// The physical gradient of a scalar function of samples.
  gem::Exprs gradient(const gem::Expr& scalar) const;

  /// A table, over `shape` and perhaps the site's points, as a tensor of placeholders.
  Expr reference_tensor(
      const std::vector<int>& shape, bool varies,
      const std::function<std::vector<double>(int entity, int permutation)>& at) const;

 private:
  /// The Jacobian's, with a common factor kept apart: it joins the other scalar factors for less.
  struct Inverse {
    gem::Exprs entries;
    gem::Expr factor;
  };

  Samples& samples_;
  int coordinates_;
  int site_;
  Side side_;
  int dimension_;
  mutable std::optional<Inverse> inverse_;
};

/// The entries of a small tensor of placeholders, in row-major order.
gem::Exprs entries_of(const Expr& tensor);

}  // namespace gemcut::forms
