// One physical cell, given by a formula, on which forms are evaluated and checked.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include <gemcut/forms.hpp>

namespace gemcut::test {

using Reals = std::vector<double>;
using Point = std::array<double, 3>;
using Scalar = std::function<double(const Point&)>;
using CellMap = std::function<Point(const Point&)>;
using Bindings = forms::List<forms::Binding>;
using Entities = forms::List<forms::Entity>;

inline constexpr std::array all_cells{forms::Cell::interval,    forms::Cell::triangle,
                                      forms::Cell::tetrahedron, forms::Cell::quadrilateral,
                                      forms::Cell::hexahedron,  forms::Cell::prism,
                                      forms::Cell::pyramid};

/// Maps from a reference cell of any dimension: the identity, an affine one and a quadratic one.
inline Point unmoved(const Point& X) { return X; }
Point sheared(const Point& X);
Point bent(const Point& X);

class SampleCell {
 public:
  /// The mesh's Lagrange space must hold `map`.
  SampleCell(forms::Mesh mesh, CellMap map);
  explicit SampleCell(forms::Cell cell, CellMap map = sheared, int degree = 1)
      : SampleCell(forms::Mesh{cell, degree}, std::move(map)) {}

  /// The DoFs of the nearest function, with an item for each block of a space that needs no map.
  Reals dofs(const forms::Space& space, const std::vector<Scalar>& entries) const;

  /// By quadrature of high degree, with no use of the form language.
  double integral(const Scalar& f) const;
  double volume() const;

  /// These compile a kernel and call it. The last sums over all the facets.
  Reals tensor(const forms::Form& form, Bindings bindings = {}, Entities entities = {},
               const forms::Options& options = {}) const;
  double value(const forms::Form& form, Bindings bindings = {}, Entities entities = {}) const;
  double over_boundary(const forms::Form& form, Bindings bindings = {}) const;

  /// The entries of an expression at `probe`.
  Reals at_probe(const forms::Expr& expr, Bindings bindings = {}) const;
  Point probe() const;

  forms::Mesh mesh;
  CellMap map;
  Reals coordinates;

 private:
  Point image(const forms::Points& points, int k) const;
  forms::Points reference_probe() const;
};

/// In [-1, 1].
Reals random_reals(int count, std::uint64_t seed = 0);

/// The largest difference, relative to the larger of 1 and the largest expected entry. It is
/// infinite if the sizes differ or there is a NaN.
double distance(const Reals& found, const Reals& expected);

/// The row-major matrix `a` times `x`.
Reals times(const Reals& a, const Reals& x);
/// `a + factor * b`.
Reals added(Reals a, double factor, const Reals& b);
Reals transposed(const Reals& a, int rows);
Reals joined(Reals a, const Reals& b);

}  // namespace gemcut::test
