// If f(x, y, z) is a product, then along lines through a pivot (a, b, c) it is proportional to its
// factors. So the ratio f(a', b, c) / f(a, b, c) names its first factor, and functions with the
// same ratio share that factor.
#include <algorithm>
#include <cmath>
#include <utility>

#include <gemcut/forms/kronecker.hpp>
#include <gemcut/gem/grid.hpp>

namespace gemcut::forms {
namespace {

/// Two points inside every product cell, at which no basis function of interest is zero.
constexpr std::array<double, 3> pivot{0.3819660112501051, 0.4142135623730951, 0.5772156649015329};
constexpr std::array<double, 3> witness{0.7071067811865476, 0.2679491924311227, 0.8346268416740732};

/// The probes are the pivot, the witness, and for each factor the pivot moved to the witness there.
constexpr int first_moved = 2;

Points probe_points(Cell cell) {
  const int dimension = dimension_of(cell);
  Points points{dimension, first_moved, {pivot.begin(), pivot.begin() + dimension}};
  points.coordinates.insert(points.coordinates.end(), witness.begin(), witness.begin() + dimension);
  for (const std::vector<int>& axes : factors_of(cell)) {
    for (int k = 0; k < dimension; ++k) {
      points.coordinates.push_back(std::ranges::contains(axes, k) ? witness.at(k) : pivot.at(k));
    }
    ++points.count;
  }
  return points;
}

double value_at(const std::vector<double>& values, const BasisTraits& traits, std::size_t point,
                int dof, int component) {
  return values[(point * traits.dof_count + dof) * traits.value_size() + component];
}

/// For each factor, the numbers of some functions on it.
using Box = std::vector<std::vector<int>>;

/// Joins boxes that differ on one factor only, the last first, so that a full grid becomes one box.
std::vector<Box> merged(std::vector<Box> boxes) {
  for (std::size_t factor = boxes.empty() ? 0 : boxes.front().size(); factor-- > 0;) {
    std::map<Box, std::vector<int>> joined;
    for (Box& box : boxes) {
      const std::vector<int> own = std::exchange(box[factor], {});
      joined[box].append_range(own);
    }
    boxes.clear();
    for (auto& [others, own] : joined) {
      std::ranges::sort(own);
      boxes.emplace_back(others)[factor] = own;
    }
  }
  return boxes;
}

}  // namespace

std::vector<std::vector<int>> factors_of(Cell cell) {
  if (cell == Cell::quadrilateral) return {{0}, {1}};
  if (cell == Cell::hexahedron) return {{0}, {1}, {2}};
  if (cell == Cell::prism) return {{0, 1}, {2}};
  return {};
}

std::optional<KroneckerBasis> KroneckerBasis::of(const Basis& basis, int order) {
  const BasisTraits& traits = basis.traits();
  if (factors_of(traits.cell).empty() || traits.rule || traits.macro) return std::nullopt;
  KroneckerBasis result{basis, order};
  const std::vector<double> probes = basis.tabulate(0, probe_points(traits.cell));
  for (int component = 0; component < traits.value_size(); ++component) {
    if (!result.find_pieces(component, probes)) return std::nullopt;
  }
  std::vector<int> uses(traits.dof_count);
  for (const Piece& piece : result.pieces_) {
    for (const int dof : piece.dofs) ++uses[dof];
  }
  if (std::ranges::count(uses, 1) < traits.dof_count) return std::nullopt;
  return result;
}

bool KroneckerBasis::find_pieces(int component, const std::vector<double>& probes) {
  const BasisTraits& traits = basis_->traits();
  std::vector<std::vector<double>> ratios(factors_of(traits.cell).size());
  std::map<gem::Point, int> dofs;  // By the numbers of their factors.
  std::vector<Box> boxes;
  for (int dof = 0; dof < traits.dof_count; ++dof) {
    const auto at = [&](std::size_t point) {
      return value_at(probes, traits, point, dof, component);
    };
    constexpr double vanishing = 1e-14;
    if (std::abs(at(0)) < vanishing && std::abs(at(1)) < vanishing) continue;
    Box& box = boxes.emplace_back();
    gem::Point numbers;
    for (std::vector<double>& known : ratios) {
      const double ratio = at(first_moved + box.size()) / at(0);
      const auto same = std::ranges::find_if(
          known, [&](double r) { return std::abs(r - ratio) <= 1e-6 * std::abs(r); });
      box.push_back({static_cast<int>(numbers.emplace_back(same - known.begin()))});
      if (same == known.end()) known.push_back(ratio);
    }
    if (!dofs.emplace(numbers, dof).second) return false;
  }
  for (const Box& box : merged(std::move(boxes))) {
    Piece& piece = pieces_.emplace_back(Piece{component, {}});
    for (const std::vector<int>& numbers : box) {
      piece.extents.push_back(static_cast<int>(numbers.size()));
    }
    for (gem::Grid grid{{piece.extents.begin(), piece.extents.end()}}; !grid.done();
         grid.advance()) {
      gem::Point numbers;
      for (const std::int64_t k : grid.point()) numbers.push_back(box[numbers.size()][k]);
      piece.dofs.push_back(dofs.at(numbers));
    }
    if (!normalise(piece, probes)) return false;
  }
  return true;
}

/// Reads each factor off the neighbours of the function that is largest at the pivot, and checks
/// that the products are the basis functions at the witness.
bool KroneckerBasis::normalise(Piece& piece, const std::vector<double>& probes) const {
  const auto at = [&](std::size_t point, int dof) {
    return value_at(probes, basis_->traits(), point, dof, piece.component);
  };
  const auto anchor =
      std::ranges::max_element(piece.dofs, {}, [&](int dof) { return std::abs(at(0, dof)); });
  const auto position = anchor - piece.dofs.begin();
  auto stride = std::ssize(piece.dofs);
  for (const int extent : piece.extents) {
    stride /= extent;
    std::vector<int>& samples = piece.samples.emplace_back();
    for (int k = 0; k < extent; ++k) {
      samples.push_back(anchor[(k - position / stride % extent) * stride]);
    }
  }
  // Where it can, a factor's functions sum to one. Nodal ones are then 1 at their nodes.
  piece.scales.assign(piece.extents.size(), 1);
  for (std::size_t f = 1; f < piece.scales.size(); ++f) {
    double sum = 0;
    for (const int dof : piece.samples[f]) sum += at(0, dof);
    if (std::abs(sum) < std::abs(at(0, *anchor)) / 2) sum = at(0, *anchor);
    piece.scales[f] = 1 / sum;
    piece.scales[0] *= sum / at(0, *anchor);
  }
  double largest = 1;
  for (const int dof : piece.dofs) largest = std::max(largest, std::abs(at(1, dof)));
  for (gem::Grid grid{{piece.extents.begin(), piece.extents.end()}}; !grid.done(); grid.advance()) {
    double product = 1;
    for (std::size_t f = 0; f < piece.extents.size(); ++f) {
      product *= piece.scales[f] * at(first_moved + f, piece.samples[f][grid.point()[f]]);
    }
    const double truth = at(1, piece.dofs[piece.signs.size()]);
    if (!(std::abs(piece.signs.emplace_back(product * truth < 0 ? -1 : 1) * product - truth) <=
          1e-12 * largest)) {
      return false;
    }
  }
  return true;
}

std::vector<double> KroneckerBasis::tabulate(const Piece& piece, int factor,
                                             const Derivative& derivative, const Points& points) {
  const BasisTraits& traits = basis_->traits();
  const std::vector<int> axes = factors_of(traits.cell)[factor];
  Points line = points;
  Derivative own{};
  for (int axis = 0; axis < points.dimension; ++axis) {
    const bool is_own = std::ranges::contains(axes, axis);
    if (is_own) own.at(axis) = derivative.at(axis);
    for (int p = 0; p < points.count && !is_own; ++p) {
      line.coordinates[p * points.dimension + axis] = pivot.at(axis);
    }
  }
  std::vector<double>& values = values_[line.coordinates];
  if (values.empty()) values = basis_->tabulate(order_, line);
  std::vector<double> result;
  const std::size_t first = std::size_t(position_of(own, points.dimension)) * points.count;
  for (int p = 0; p < points.count; ++p) {
    for (const int dof : piece.samples[factor]) {
      result.push_back(piece.scales[factor] *
                       value_at(values, traits, first + p, dof, piece.component));
    }
  }
  return result;
}

}  // namespace gemcut::forms
