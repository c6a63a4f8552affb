// One physical cell, given by a formula, on which forms are evaluated and checked.
#include "forms/sample_cell.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "support/random.hpp"

namespace gemcut::test {
namespace {

using namespace forms;

/// The least-squares solution of `table * x = values`, by modified Gram-Schmidt.
Reals least_squares(const Reals& table, Reals values) {
  const std::size_t size = table.size() / values.size();
  const Reals by_column = transposed(table, static_cast<int>(values.size()));
  std::vector<Reals> orthogonal, combinations;
  Reals x(size);
  for (std::size_t j = 0; j < size; ++j) {
    const double* first = &by_column[j * values.size()];
    Reals column(first, first + values.size()), combination(size);
    combination[j] = 1;
    const auto along = [&](std::size_t k, const Reals& v) {
      return times(orthogonal[k], v)[0] / times(orthogonal[k], orthogonal[k])[0];
    };
    for (std::size_t k = 0; k < j; ++k) {
      const double amount = along(k, column);
      column = added(column, -amount, orthogonal[k]);
      combination = added(combination, -amount, combinations[k]);
    }
    orthogonal.push_back(column);
    combinations.push_back(combination);
    const double amount = along(j, values);
    values = added(values, -amount, column);
    x = added(x, amount, combination);
  }
  return x;
}

Point point_of(const Points& points, int k) {
  Point X{};
  for (int axis = 0; axis < points.dimension; ++axis) X[axis] = points.at(k, axis);
  return X;
}

}  // namespace

Point sheared(const Point& X) {
  const auto [x, y, z] = X;
  return {0.3 + 1.2 * x + 0.2 * y - 0.1 * z, 0.1 - 0.3 * x + 0.9 * y + 0.2 * z,
          0.2 + 0.1 * x + 0.3 * y + 1.1 * z};
}

Point bent(const Point& X) {
  const auto [x, y, z] = X;
  return sheared({x + 0.1 * x * x + 0.1 * y * z, y + 0.15 * x * y, z - 0.1 * x * x + 0.05 * y * y});
}

SampleCell::SampleCell(Mesh mesh, CellMap map) : mesh(std::move(mesh)), map(std::move(map)) {
  std::vector<Scalar> axes;
  for (int axis = 0; axis < this->mesh.geometric_dimension(); ++axis) {
    axes.emplace_back([axis](const Point& x) { return x[axis]; });
  }
  const Element element{[&](Cell, int) { return this->mesh.coordinates(); }};
  coordinates = dofs(Space{this->mesh, element}, axes);
}

Point SampleCell::image(const Points& points, int k) const {
  Point x = map(point_of(points, k));
  std::fill(x.begin() + mesh.geometric_dimension(), x.end(), 0);
  return x;
}

Reals SampleCell::dofs(const Space& space, const std::vector<Scalar>& entries) const {
  Reals result(space.dof_count());
  for (std::size_t b = 0; b < entries.size(); ++b) {
    const Layout::Block& block = space.layout().blocks.at(b);
    const BasisTraits& traits = block.basis->traits();
    const Points points =
        traits.rule ? traits.rule->points
                    : make_rule(mesh.cell(), 2 * traits.degree + 2, Scheme::gauss_jacobi).points;
    Reals values;
    for (int k = 0; k < points.count; ++k) values.push_back(entries[b](image(points, k)));
    const Reals own = least_squares(block.basis->tabulate(0, points), values);
    for (int k = 0; k < traits.dof_count; ++k) result[block.offset + k * block.stride] = own[k];
  }
  return result;
}

double SampleCell::integral(const Scalar& f) const {
  const auto [points, weights] = make_rule(mesh.cell(), 16, Scheme::gauss_jacobi);
  double total = 0;
  for (int k = 0; k < points.count; ++k) {
    // Central differences are exact for a quadratic map.
    std::array<Point, 3> J{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int j = 0; j < points.dimension; ++j) {
      Point after = point_of(points, k), before = after;
      after[j] += 0.5;
      before[j] -= 0.5;
      for (int i = 0; i < points.dimension; ++i) J[i][j] = map(after)[i] - map(before)[i];
    }
    double determinant = 0;
    for (int j = 0; j < 3; ++j) {
      const int a = (j + 1) % 3, b = (j + 2) % 3;
      determinant += J[0][j] * (J[1][a] * J[2][b] - J[1][b] * J[2][a]);
    }
    total += weights[k] * std::abs(determinant) * f(image(points, k));
  }
  return total;
}

double SampleCell::volume() const {
  return integral([](const Point&) { return 1.0; });
}

Reals SampleCell::tensor(const Form& form, Bindings bindings, Entities entities,
                         const Options& options) const {
  std::size_t size = 1;
  for (const Argument& argument : form.arguments()) size *= argument.space().dof_count();
  Reals result(size, std::nan(""));
  compile(form, options)(result, coordinates, bindings, entities);
  return result;
}

double SampleCell::value(const Form& form, Bindings bindings, Entities entities) const {
  return tensor(form, bindings, entities).at(0);
}

double SampleCell::over_boundary(const Form& form, Bindings bindings) const {
  const std::vector<Cell> facets = entity_cells(mesh.cell(), mesh.dimension() - 1);
  double total = 0;
  for (const Cell shape : std::set(facets.begin(), facets.end())) {
    const Kernel kernel = compile(form, {.entity_cell = shape});
    for (int facet = 0; facet < std::ssize(facets); ++facet) {
      double part = 0;
      if (facets[facet] == shape) kernel(part, coordinates, bindings, {{facet}});
      total += part;
    }
  }
  return total;
}

Points SampleCell::reference_probe() const {
  Reals X{0.2, 0.3, 0.15};
  X.resize(mesh.dimension());
  return {mesh.dimension(), 1, X};
}

Point SampleCell::probe() const { return image(reference_probe(), 0); }

Reals SampleCell::at_probe(const Expr& expr, Bindings bindings) const {
  const std::vector<int> shape = expr.shape();
  Reals result(std::ranges::fold_left(shape, 1, std::multiplies{}), std::nan(""));
  compile(expr, reference_probe())(result, coordinates, bindings);
  return result;
}

Reals random_reals(int count, std::uint64_t seed) {
  Random random{seed};
  Reals result(count);
  for (double& entry : result) entry = random.between(-1000, 1000) / 1000.0;
  return result;
}

double distance(const Reals& found, const Reals& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (found.size() != expected.size()) return infinity;
  double scale = 1, largest = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (std::isnan(found[k] - expected[k])) return infinity;
    scale = std::max(scale, std::abs(expected[k]));
    largest = std::max(largest, std::abs(found[k] - expected[k]));
  }
  return largest / scale;
}

Reals times(const Reals& a, const Reals& x) {
  Reals y(a.size() / x.size());
  for (std::size_t k = 0; k < a.size(); ++k) y[k / x.size()] += a[k] * x[k % x.size()];
  return y;
}

Reals added(Reals a, double factor, const Reals& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += factor * b.at(k);
  return a;
}

Reals transposed(const Reals& a, int rows) {
  const std::size_t columns = a.size() / rows;
  Reals result(a.size());
  for (std::size_t k = 0; k < a.size(); ++k) result[k % columns * rows + k / columns] = a[k];
  return result;
}

Reals joined(Reals a, const Reals& b) {
  a.append_range(b);
  return a;
}

}  // namespace gemcut::test
