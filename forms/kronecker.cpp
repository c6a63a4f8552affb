// If f(x, y, z) is such a product, then along lines through a pivot (a, b, c) it is proportional to
// its factors. Functions that are proportional along a line share that factor.
#include <algorithm>
#include <cmath>

#include <gemcut/forms/kronecker.hpp>
#include <gemcut/gem/grid.hpp>

namespace gemcut::forms {
namespace {

/// No basis function of interest is zero at the first, and the second checks the result.
constexpr std::array<double, 3> pivot{0.3819660112501051, 0.4142135623730951, 0.5772156649015329};
constexpr std::array<double, 3> witness{0.7071067811865476, 0.2679491924311227, 0.8346268416740732};

/// The basis along the line through the pivot: at the pivot, the witness, then the given points.
struct Line {
  Line(const Basis& basis, int order, int axis, const std::vector<double>& coordinates)
      : dofs(basis.traits().dof_count), points{dimension_of(basis.traits().cell)} {
    std::vector<double> along{pivot.at(axis), witness.at(axis)};
    along.insert(along.end(), coordinates.begin(), coordinates.end());
    for (const double t : along) {
      for (int k = 0; k < points.dimension; ++k)
        points.coordinates.push_back(k == axis ? t : pivot.at(k));
      ++points.count;
    }
    values = basis.tabulate(order, points);
  }

  double at(int derivative, int point, int dof) const {
    return values[(std::size_t(derivative) * points.count + point) * dofs + dof];
  }

  /// For each DoF, the number of its factor. They are numbered in order of appearance.
  std::vector<int> factor_numbers() const {
    std::vector<double> ratios;
    std::vector<int> numbers;
    for (int dof = 0; dof < dofs; ++dof) {
      const double ratio = at(0, 1, dof) / at(0, 0, dof);
      const auto same = std::ranges::find_if(
          ratios, [&](double r) { return std::abs(r - ratio) <= 1e-6 * std::abs(r); });
      numbers.push_back(static_cast<int>(same - ratios.begin()));
      if (same == ratios.end()) ratios.push_back(ratio);
    }
    return numbers;
  }

  int dofs;
  Points points;
  std::vector<double> values;
};

}  // namespace

std::optional<KroneckerFactors> kronecker_factors(const Basis& basis, int order,
                                                  const std::vector<std::vector<double>>& grid) {
  const BasisTraits& traits = basis.traits();
  if (!is_box(traits.cell) || !traits.value_shape.empty() || traits.rule || traits.macro)
    return std::nullopt;
  const int dimension = dimension_of(traits.cell);
  KroneckerFactors factors;
  std::vector<Line> lines;
  std::vector<std::vector<int>> numbers;
  std::vector<int> position(traits.dof_count);
  double count = 1;
  for (int axis = 0; axis < dimension; ++axis) {
    numbers.push_back(lines.emplace_back(basis, order, axis, grid[axis]).factor_numbers());
    factors.extents.push_back(std::ranges::max(numbers[axis]) + 1);
    if ((count *= factors.extents[axis]) > traits.dof_count) return std::nullopt;
    for (int dof = 0; dof < traits.dof_count; ++dof)
      position[dof] = position[dof] * factors.extents[axis] + numbers[axis][dof];
  }
  factors.dofs.assign(traits.dof_count, -1);
  for (int dof = 0; dof < traits.dof_count; ++dof) factors.dofs[position[dof]] = dof;
  if (std::ranges::count(factors.dofs, -1) > 0) return std::nullopt;

  // Each factor is read off the functions next to the one that is largest at the pivot.
  const int anchor = *std::ranges::max_element(
      factors.dofs, {}, [&](int dof) { return std::abs(lines[0].at(0, 0, dof)); });
  std::vector<double> products(traits.dof_count, 1.0);
  for (int axis = 0, stride = traits.dof_count; axis < dimension; ++axis) {
    stride /= factors.extents[axis];
    const double scale = axis == 0 ? 1 : 1 / lines[0].at(0, 0, anchor);
    const auto factor = [&](int derivative, int point, int number) {
      Derivative along{};
      along.at(axis) = derivative;
      const int dof = factors.dofs[position[anchor] + (number - numbers[axis][anchor]) * stride];
      return scale * lines[axis].at(position_of(along, dimension), point, dof);
    };
    auto& tables = factors.tables.emplace_back(order + 1);
    for (gem::Grid k{{order + 1, std::ssize(grid[axis]), factors.extents[axis]}}; !k.done();
         k.advance()) {
      tables[k.point()[0]].push_back(
          factor(int(k.point()[0]), int(k.point()[1]) + 2, int(k.point()[2])));
    }
    for (int dof = 0; dof < traits.dof_count; ++dof)
      products[dof] *= factor(0, 1, numbers[axis][dof]);
  }
  const std::vector<double> truth =
      basis.tabulate(0, {dimension, 1, {witness.begin(), witness.begin() + dimension}});
  if (!std::ranges::equal(products, truth,
                          [](double a, double b) { return std::abs(a - b) < 1e-13; }))
    return std::nullopt;
  return factors;
}

}  // namespace gemcut::forms
