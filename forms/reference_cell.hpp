// A toolkit's own reference cell, and what it defines there, in gemcut's terms.
#pragma once

#include <gemcut/forms/element.hpp>

namespace gemcut::forms {

/// The image of one of gemcut's reference cells under an affine map, such as [-1, 1]^2.
class ReferenceCell {
 public:
  /// `vertices` are the toolkit's coordinates of its vertices, in the order of `vertices_of(cell)`.
  ReferenceCell(Cell cell, const Points& vertices);

  /// The same functions, from a basis that is tabulated in the toolkit's coordinates. Their order
  /// is kept, and so are their values on a physical cell, whatever their Map.
  Element element(std::shared_ptr<const Basis> basis) const;

  /// The same points, or the same rule, from the toolkit's coordinates.
  Points points(const Points& own) const;
  Rule rule(const Rule& own) const;

  /// The number, for a kernel, of the vertex, edge or face that has these corners in any order.
  int entity(const Points& corners) const;

 private:
  class MappedBasis;
  using Matrix = std::array<std::array<double, 3>, 3>;

  Cell cell_;
  // The toolkit's coordinates are origin + matrix * gemcut's. Unused axes map to themselves.
  std::array<double, 3> origin_{};
  Matrix matrix_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Matrix adjugate_{};
  double determinant_ = 0;
};

}  // namespace gemcut::forms
