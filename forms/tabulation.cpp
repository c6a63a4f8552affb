// A basis at the points of a site, as gem tables with their structure in view.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/tabulation.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>

namespace gemcut::forms {

Tabulation::Tabulation(std::shared_ptr<const Basis> basis, const Site& site, int order)
    : basis_(std::move(basis)), site_(site), order_(order) {
  const Cell cell = basis_->traits().cell;
  if (cell != site.cell && cell != site.entity_cell) {
    throw InputError(fmt::format(
        "a function on a {} is needed on a {}{}", name_of(cell), name_of(site.entity_cell),
        site.cell == site.entity_cell ? "" : fmt::format(" of a {}", name_of(site.cell))));
  }
  if (site.indices.size() > 1)
    factors_ = kronecker_factors(*basis_, order, grid_of(site.rule.points).value());
}

DofIndices Tabulation::new_indices(const std::string& name) const {
  if (!factors_) {
    const Index index{basis_->traits().dof_count, name};
    return {{index}, index};
  }
  DofIndices result{{}, 0};
  for (const int extent : factors_->extents) {
    result.dof =
        result.dof * extent +
        result.indices.emplace_back(extent, fmt::format("{}{}", name, result.indices.size()));
  }
  if (!std::ranges::is_sorted(factors_->dofs)) {
    std::vector<gem::Number> dofs;
    for (const int dof : factors_->dofs) dofs.emplace_back(std::int64_t{dof});
    const gem::Expr lookup =
        gem::literal(gem::extents_of(result.indices), std::move(dofs), gem::DType::int32);
    result.dof = gem::cast(gem::indexed(lookup, result.indices), gem::DType::int64);
  }
  return result;
}

const std::vector<double>& Tabulation::values_on(int entity, int permutation) {
  const BasisTraits& traits = basis_->traits();
  const bool on_the_entity = traits.cell != site_.cell || traits.rule;
  std::vector<double>& values =
      values_[on_the_entity ? std::pair{0, 0} : std::pair{entity, permutation}];
  if (!values.empty()) return values;
  const Points points = on_the_entity
                            ? site_.rule.points
                            : place_on_entity(site_.rule.points, site_.cell, entity, permutation);
  const gem::Shape shape{position_of({order_ + 1, 0, 0}, points.dimension), points.count,
                         traits.dof_count, traits.value_size()};
  gem::require_table_size(shape);
  values = basis_->tabulate(order_, points);
  if (std::ssize(values) != gem::constant_size(shape)) {
    throw InputError(fmt::format("a basis tabulated {} values, but shape {} was expected",
                                 values.size(), gem::to_string(shape)));
  }
  return values;
}

gem::Expr Tabulation::table(const DofIndices& dofs, Side side, int component,
                            const Derivative& derivative) {
  if (factors_) {
    gem::Expr product = 1.0;
    for (std::size_t axis = 0; axis < dofs.indices.size(); ++axis) {
      product = product *
                site_.table(side, {site_.indices[axis], dofs.indices[axis]},
                            [&](int, int) { return factors_->tables[axis][derivative.at(axis)]; });
    }
    return product;
  }
  const BasisTraits& traits = basis_->traits();
  const std::size_t count = std::size_t(site_.rule.points.count) * traits.dof_count;
  const std::size_t first = count * position_of(derivative, dimension_of(traits.cell));
  const std::size_t size = traits.value_size();
  return site_.table(side, gem::concatenate(site_.indices, dofs.indices),
                     [&](int entity, int permutation) {
                       const std::vector<double>& all = values_on(entity, permutation);
                       std::vector<double> slice(count);
                       for (std::size_t k = 0; k < count; ++k)
                         slice[k] = all[(first + k) * size + component];
                       return slice;
                     });
}

}  // namespace gemcut::forms
