// A basis at the points of a site, as gem tables with their structure in view.
#pragma once

#include <map>

#include <gemcut/forms/kronecker.hpp>
#include <gemcut/forms/site.hpp>

namespace gemcut::forms {

/// Some of the functions of a basis: indices run over them, and both members have those indices.
struct Functions {
  gem::Indices indices;
  gem::Expr dof;
  gem::Expr value;
};

/// Hands out an index for a position among the pieces and their axes, and an extent.
using IndexSource = std::function<Index(int piece, int axis, int extent)>;

/// At a site with one index for its points, or for a basis that is no product, the value is one
/// table. Otherwise it is a product of one small table for each factor of the cell.
class Tabulation {
 public:
  /// With derivatives up to `order`. The basis is on the site's cell, or on its entity.
  Tabulation(std::shared_ptr<const Basis> basis, const Site& site, int order);

  /// Together they hold every function that is not zero in this component.
  std::vector<Functions> functions(const IndexSource& new_index, Side side, int component,
                                   const Derivative& derivative);

  /// The square matrix that takes a derivative's values along one axis of the points to those of
  /// the next derivative along it. There is none unless it is exact, and saves work.
  std::optional<std::vector<double>> differentiation(int component, const Derivative& lower,
                                                     int axis);

 private:
  /// A factor of the cell, and the points as it sees them.
  struct Slot {
    int factor;
    Points points;
  };
  using Placement = std::pair<int, int>;  ///< An entity and a permutation.

  Placement placement(int entity, int permutation) const;
  Points points_of(Placement where) const;
  const std::vector<double>& values_on(Placement where);
  bool find_slots();
  Functions whole(const IndexSource& new_index, Side side, int component,
                  const Derivative& derivative);
  Functions factorised(const Piece& piece, const IndexSource& new_index, Side side,
                       const Derivative& derivative);

  std::shared_ptr<const Basis> basis_;
  const Site& site_;
  int order_;
  std::optional<KroneckerBasis> product_;
  /// The factors that are fixed on the entity, then one for each index of the points. Which is
  /// which changes with the entity, so a DoF's indices go by slot, not by factor.
  std::map<Placement, std::vector<Slot>> slots_;
  std::map<Placement, std::vector<double>> values_;
};

}  // namespace gemcut::forms
