// A basis at the points of a site, as gem tables with their structure in view.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/tabulation.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::forms {
namespace {

/// The points that are reached along one index from the first, if the coordinates on `axes` change
/// with no other. With an index of -1, the first point, if they do not change at all.
std::optional<Points> along(const Points& points, const std::vector<int>& axes,
                            const gem::Point& extents, int index) {
  int stride = points.count;
  for (int k = 0; k <= index; ++k) stride /= static_cast<int>(extents[k]);
  const int count = index < 0 ? 1 : static_cast<int>(extents[index]);
  for (int p = 0; p < points.count; ++p) {
    const auto repeats = [&](int axis) {
      return points.at(p, axis) == points.at(p / stride % count * stride, axis);
    };
    if (!std::ranges::all_of(axes, repeats)) return std::nullopt;
  }
  Points line{points.dimension, count};
  for (int k = 0; k < count * points.dimension; ++k) {
    line.coordinates.push_back(points.at(k / points.dimension * stride, k % points.dimension));
  }
  return line;
}

/// A table of DoF numbers as a subscript: arithmetic if they are in order, and otherwise a look-up.
gem::Expr as_subscript(const gem::Expr& table, const gem::Indices& indices) {
  if (table.is_zero()) return gem::flat_position(indices);  // One function, whose DoF is 0.
  const gem::Expr& literal = table.operand(0);
  const std::vector<gem::Number>& dofs = literal.values();
  const auto is_jump = [](auto& a, auto& b) { return gem::as_double(b) != gem::as_double(a) + 1; };
  if (literal.shape().size() > indices.size() ||
      std::ranges::adjacent_find(dofs, is_jump) != dofs.end()) {
    gem::Exprs operands = table.operands();
    operands.front() = gem::literal(literal.shape(), dofs, gem::DType::int32);
    return gem::cast(gem::rebuild(table, operands), gem::DType::int64);
  }
  return gem::flat_position(indices) + gem::literal(dofs.front(), gem::DType::int64);
}

/// The derivatives of the Lagrange polynomials on some nodes, as (nodes, polynomials).
std::vector<double> differentiation_matrix(const std::vector<double>& nodes) {
  const std::size_t n = nodes.size();
  std::vector<double> products(n, 1.0);
  for (std::size_t k = 0; k < n * n; ++k) {
    if (k / n != k % n) products[k / n] *= nodes[k / n] - nodes[k % n];
  }
  std::vector<double> matrix(n * n);
  for (std::size_t k = 0; k < n * n; ++k) {
    const std::size_t row = k / n;
    if (row == k % n) continue;
    matrix[k] = products[row] / products[k % n] / (nodes[row] - nodes[k % n]);
    matrix[row * n + row] -= matrix[k];
  }
  snap(matrix);
  return matrix;
}

/// Whether `matrix`, which is square, times `values` is `expected` to round-off.
bool maps(const std::vector<double>& matrix, std::size_t rows, const std::vector<double>& values,
          const std::vector<double>& expected) {
  const std::size_t columns = values.size() / rows;
  double largest = 1;
  for (const double entry : expected) largest = std::max(largest, std::abs(entry));
  for (std::size_t k = 0; k < expected.size(); ++k) {
    double error = expected[k];
    for (std::size_t p = 0; p < rows; ++p) {
      error -= matrix[k / columns * rows + p] * values[p * columns + k % columns];
    }
    if (!(std::abs(error) <= 1e-13 * largest)) return false;
  }
  return true;
}

}  // namespace

Tabulation::Tabulation(std::shared_ptr<const Basis> basis, const Site& site, int order)
    : basis_(std::move(basis)), site_(site), order_(order) {
  const Cell cell = basis_->traits().cell;
  if (cell != site.cell && cell != site.entity_cell) {
    throw InputError(fmt::format(
        "a function on {} is needed on {}{}", with_article(cell), with_article(site.entity_cell),
        site.cell == site.entity_cell ? "" : fmt::format(" of {}", with_article(site.cell))));
  }
  if (site.indices.size() > 1) product_ = KroneckerBasis::of(*basis_, order);
  if (product_ && !find_slots()) product_.reset();
}

Tabulation::Placement Tabulation::placement(int entity, int permutation) const {
  const bool is_on_the_entity = basis_->traits().cell != site_.cell || basis_->traits().rule;
  return is_on_the_entity ? Placement{-1, 0} : Placement{entity, permutation};
}

Points Tabulation::points_of(Placement where) const {
  return where.first < 0
             ? site_.rule.points
             : place_on_entity(site_.rule.points, site_.cell, where.first, where.second);
}

bool Tabulation::find_slots() {
  const auto factors = factors_of(basis_->traits().cell);
  const gem::Point extents = *gem::constant_extents(gem::extents_of(site_.indices));
  for (const auto& [entity, permutation] : site_.placements()) {
    const Placement where = placement(entity, permutation);
    if (slots_.contains(where)) continue;
    const Points points = points_of(where);
    std::multimap<int, Slot> by_index;
    for (int factor = 0; factor < std::ssize(factors); ++factor) {
      std::optional<Points> line;
      int index = -1;
      while (index < std::ssize(extents) &&
             !(line = along(points, factors[factor], extents, index))) {
        ++index;
      }
      if (!line || (index >= 0 && by_index.contains(index))) return false;
      by_index.emplace(index, Slot{factor, *line});
    }
    if (by_index.count(-1) + extents.size() != factors.size()) return false;
    for (const auto& entry : by_index) slots_[where].push_back(entry.second);
  }
  return true;
}

const std::vector<double>& Tabulation::values_on(Placement where) {
  const BasisTraits& traits = basis_->traits();
  std::vector<double>& values = values_[where];
  if (!values.empty()) return values;
  const Points points = points_of(where);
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

Functions Tabulation::whole(const IndexSource& new_index, Side side, int component,
                            const Derivative& derivative) {
  const BasisTraits& traits = basis_->traits();
  const Index dof = new_index(0, -1, traits.dof_count);
  const bool is_uniform = is_simplex(traits.cell) && !traits.macro && !traits.rule &&
                          derivative[0] + derivative[1] + derivative[2] >= traits.degree;
  if (site_.passed != nullptr && !is_uniform) {
    const int position = position_of(derivative, dimension_of(traits.cell));
    return {{dof}, dof, site_.passed->tabulation(basis_, order_)(position, dof, component)};
  }
  const std::size_t count = std::size_t(site_.rule.points.count) * traits.dof_count;
  const std::size_t first = count * position_of(derivative, dimension_of(traits.cell));
  const std::size_t size = traits.value_size();
  return {
      {dof},
      dof,
      site_.table(side,
                  gem::concatenate(site_.passed != nullptr ? gem::Indices{} : site_.indices, {dof}),
                  [&](int entity, int permutation) {
                    const std::vector<double>& all = values_on(placement(entity, permutation));
                    std::vector<double> slice(count);
                    for (std::size_t k = 0; k < count; ++k) {
                      slice[k] = all[(first + k) * size + component];
                    }
                    return slice;
                  })};
}

/// Where a slot is longer than its factor, the functions past the end are zero and repeat a DoF.
Functions Tabulation::factorised(const Piece& piece, const IndexSource& new_index, Side side,
                                 const Derivative& derivative) {
  Functions result{{}, 0, 1.0};
  const int count = static_cast<int>(piece.extents.size());
  const int fixed = count - static_cast<int>(site_.indices.size());
  for (int s = 0; s < count; ++s) {
    int extent = 0;
    for (const auto& entry : slots_) {
      extent = std::max(extent, piece.extents[entry.second[s].factor]);
    }
    const Index index = result.indices.emplace_back(
        new_index(static_cast<int>(&piece - product_->pieces().data()), s, extent));
    const gem::Indices axes =
        s < fixed ? gem::Indices{index} : gem::Indices{site_.indices[s - fixed], index};
    result.value = result.value * site_.table(side, axes, [&](int entity, int permutation) {
      const auto& [factor, points] = slots_.at(placement(entity, permutation))[s];
      const std::vector<double> values = product_->tabulate(piece, factor, derivative, points);
      std::vector<double> padded(std::size_t(points.count) * extent);
      const std::size_t own = piece.extents[factor];
      for (std::size_t k = 0; k < values.size(); ++k) {
        padded[k / own * extent + k % own] = values[k];
      }
      return padded;
    });
  }
  const auto by_slots = [&](const auto& by_factors) {
    return site_.table(side, result.indices, [&](int entity, int permutation) {
      const std::vector<Slot>& slots = slots_.at(placement(entity, permutation));
      std::vector<double> entries;
      for (gem::Grid grid{*gem::constant_extents(gem::extents_of(result.indices))}; !grid.done();
           grid.advance()) {
        gem::Point numbers(count);
        for (int s = 0; s < count; ++s) numbers[slots[s].factor] = grid.point()[s];
        std::int64_t position = 0;
        for (int f = 0; f < count; ++f) {
          position = position * piece.extents[f] + numbers[f] % piece.extents[f];
        }
        entries.push_back(by_factors[position]);
      }
      return entries;
    });
  };
  result.dof = as_subscript(by_slots(piece.dofs), result.indices);
  if (std::ranges::contains(piece.signs, -1)) result.value = result.value * by_slots(piece.signs);
  return result;
}

std::optional<std::vector<double>> Tabulation::differentiation(int component,
                                                               const Derivative& lower, int axis) {
  if (!product_ || site_.selectors || !is_box(site_.cell)) return std::nullopt;
  const auto& [factor, points] = slots_.begin()->second[axis];
  if (factor != axis) return std::nullopt;
  std::vector<double> nodes;
  for (int p = 0; p < points.count; ++p) nodes.push_back(points.at(p, axis));
  const std::vector<double> matrix = differentiation_matrix(nodes);

  Derivative higher = lower;
  ++higher.at(axis);
  for (const Piece& piece : product_->pieces()) {
    if (piece.component != component) continue;
    // With few functions for its points, a basis is cheaper to differentiate than the points are.
    const int functions = piece.extents[axis];
    if (functions < 3 || 3 * points.count > 4 * functions ||
        !maps(matrix, nodes.size(), product_->tabulate(piece, axis, lower, points),
              product_->tabulate(piece, axis, higher, points))) {
      return std::nullopt;
    }
  }
  return matrix;
}

std::vector<Functions> Tabulation::functions(const IndexSource& new_index, Side side, int component,
                                             const Derivative& derivative) {
  if (!product_) return {whole(new_index, side, component, derivative)};
  std::vector<Functions> result;
  for (const Piece& piece : product_->pieces()) {
    if (piece.component == component) {
      result.push_back(factorised(piece, new_index, side, derivative));
    }
  }
  return result;
}

}  // namespace gemcut::forms
