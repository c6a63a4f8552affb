// Quadrature points that are passed at each call.
#include <algorithm>

#include <gemcut/forms/passed_points.hpp>
#include <gemcut/gem/error.hpp>
#include <gemcut/gem/tensor.hpp>

namespace gemcut::forms {
namespace {

constexpr std::ptrdiff_t first_table = 3;

std::string unused_prefix(const gem::Exprs& variables) {
  std::string prefix = "rule_";
  const auto has_it = [&](const gem::Expr& v) { return v.symbol().name.starts_with(prefix); };
  while (std::ranges::any_of(variables, has_it)) prefix += '_';
  return prefix;
}

}  // namespace

PassedPoints::PassedPoints(Cell cell, const gem::Exprs& others)
    : prefix_(unused_prefix(others)),
      index_(gem::size(prefix_ + "count"), "q"),
      parameters_{gem::size(prefix_ + "count"),
                  gem::variable(prefix_ + "points", {index_.extent(), dimension_of(cell)}),
                  gem::variable(prefix_ + "weights", {index_.extent()})} {}

gem::Expr PassedPoints::point() const {
  const gem::Index axis{parameters_[1].shape().back()};
  return gem::component_tensor({axis}, parameters_[1](index_, axis));
}

gem::Expr PassedPoints::weight() const { return parameters_[2](index_); }

gem::Expr PassedPoints::tabulation(const std::shared_ptr<const Basis>& basis, int order) {
  const BasisTraits& traits = basis->traits();
  if (traits.rule) {
    throw UnsupportedError(
        "a quadrature element has no values at points that are given at run time");
  }
  const auto is_it = [&](const PassedTable& table) {
    return table.order == order && table.basis->traits().signature == traits.signature;
  };
  const auto place = std::ranges::find_if(tables_, is_it) - tables_.begin();
  const int derivatives = position_of({order + 1, 0, 0}, dimension_of(traits.cell));
  if (place == std::ssize(tables_)) {
    tables_.push_back({basis, order});
    parameters_.push_back(
        gem::variable(prefix_ + "table" + std::to_string(place),
                      {derivatives, index_.extent(), traits.dof_count, traits.value_size()}));
  }
  const gem::Indices axes = gem::indices_for({derivatives, traits.dof_count, traits.value_size()});
  return gem::component_tensor(axes,
                               parameters_[first_table + place](axes[0], index_, axes[1], axes[2]));
}

}  // namespace gemcut::forms
