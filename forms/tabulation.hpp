// A basis at the points of a site, as gem tables with their structure in view.
#pragma once

#include <map>

#include <gemcut/forms/kronecker.hpp>
#include <gemcut/forms/site.hpp>

namespace gemcut::forms {

/// Indices that run over the DoFs of a basis, and the DoF that they name.
struct DofIndices {
  gem::Indices indices;
  gem::Expr dof;
};

class Tabulation {
 public:
  /// With derivatives up to `order`. The basis is on the site's cell, or on its entity.
  Tabulation(std::shared_ptr<const Basis> basis, const Site& site, int order);

  /// One index, or one for each axis if the basis factorises at this site.
  DofIndices new_indices(const std::string& name) const;
  bool is_factorised() const { return factors_.has_value(); }

  /// A table of the site's points and of `dofs`, or a product of one table for each axis.
  gem::Expr table(const DofIndices& dofs, Side side, int component, const Derivative& derivative);

 private:
  const std::vector<double>& values_on(int entity, int permutation);

  std::shared_ptr<const Basis> basis_;
  const Site& site_;
  int order_;
  std::optional<KroneckerFactors> factors_;
  std::map<std::pair<int, int>, std::vector<double>> values_;
};

}  // namespace gemcut::forms
