// Finds the structure of a basis whose functions are products of functions on the factors of its
// cell: intervals for a box, and a triangle and an interval for a prism. It goes by values alone,
// so it serves any such basis in any DoF order.
#pragma once

#include <map>

#include <gemcut/forms/basis.hpp>

namespace gemcut::forms {

/// The axes of each factor of a cell. A cell that is no product has none.
std::vector<std::vector<int>> factors_of(Cell cell);

/// Basis functions that are nonzero in one component, and are all the products of some functions on
/// each factor. Lagrange is one such piece, and Nédélec a few for each component.
struct Piece {
  int component;
  std::vector<int> extents;     ///< How many functions it has on each factor.
  std::vector<int> dofs{};      ///< The DoF of each product, in row-major order.
  std::vector<double> signs{};  ///< By which each product differs from its DoF's function.
  /// For each factor, the DoFs off which its functions are read, and what those are multiplied by.
  std::vector<std::vector<int>> samples{};
  std::vector<double> scales{};
};

class KroneckerBasis {
 public:
  /// Derivatives will be asked for up to `order`.
  static std::optional<KroneckerBasis> of(const Basis& basis, int order);

  const std::vector<Piece>& pieces() const { return pieces_; }

  /// A piece's functions on one factor, as (points, functions). Only that factor's coordinates of
  /// the points, and its part of the derivative, matter.
  std::vector<double> tabulate(const Piece& piece, int factor, const Derivative& derivative,
                               const Points& points);

 private:
  KroneckerBasis(const Basis& basis, int order) : basis_(&basis), order_(order) {}
  bool find_pieces(int component, const std::vector<double>& probes);
  bool normalise(Piece& piece, const std::vector<double>& probes) const;

  const Basis* basis_;
  int order_;
  std::vector<Piece> pieces_;
  std::map<std::vector<double>, std::vector<double>> values_;  // By the coordinates of the points.
};

}  // namespace gemcut::forms
