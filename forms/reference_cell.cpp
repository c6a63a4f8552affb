// A toolkit's own reference cell.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <gemcut/forms/reference_cell.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

bool is_same_point(const Points& a, int p, const Points& b, int q) {
  for (int axis = 0; axis < a.dimension; ++axis) {
    if (!(std::abs(a.at(p, axis) - b.at(q, axis)) < 1e-12)) return false;
  }
  return true;
}

void require_points_in(Cell cell, const Points& points) {
  if (points.dimension != dimension_of(cell) ||
      std::ssize(points.coordinates) != std::int64_t{points.count} * points.dimension) {
    throw InputError(fmt::format("{} points in {} need {} coordinates each, but there are {}",
                                 points.count, with_article(cell), dimension_of(cell),
                                 points.coordinates.size()));
  }
}

std::vector<Derivative> derivatives_up_to(int order, int dimension) {
  std::vector<Derivative> all(position_of({order + 1, 0, 0}, dimension));
  for (int x = 0; x <= order; ++x) {
    for (int y = 0; y <= (dimension > 1 ? order - x : 0); ++y) {
      for (int z = 0; z <= (dimension > 2 ? order - x - y : 0); ++z) {
        all[position_of({x, y, z}, dimension)] = {x, y, z};
      }
    }
  }
  return all;
}

}  // namespace

class ReferenceCell::MappedBasis final : public Basis {
 public:
  MappedBasis(const ReferenceCell& cell, std::shared_ptr<const Basis> own)
      : Basis(traits_for(cell, own->traits())), cell_(cell), own_(std::move(own)) {}

  std::vector<double> tabulate(int order, const Points& points) const override {
    const int dimension = points.dimension;
    Points images{dimension, points.count};
    for (int k = 0; k < points.count * dimension; ++k) {
      double& x = images.coordinates.emplace_back(cell_.origin_.at(k % dimension));
      for (int axis = 0; axis < dimension; ++axis) {
        x += cell_.matrix_.at(k % dimension).at(axis) * points.at(k / dimension, axis);
      }
    }
    const std::vector<double> own = own_->tabulate(order, images);
    const std::vector<Derivative> derivatives = derivatives_up_to(order, dimension);
    const std::size_t size = std::size_t(points.count) * traits().dof_count * traits().value_size();
    if (own.size() != derivatives.size() * size) {
      throw InputError(fmt::format("a basis tabulated {} values, but {} were expected", own.size(),
                                   derivatives.size() * size));
    }
    std::vector<double> values(own.size());
    for (std::size_t d = 0; d < derivatives.size(); ++d) {
      for (const auto& [derivative, weight] : by_chain_rule(derivatives[d], dimension)) {
        const std::size_t first = size * position_of(derivative, dimension);
        for (std::size_t k = 0; k < size; ++k) values[d * size + k] += weight * own[first + k];
      }
    }
    pull_back(values, dimension);
    return values;
  }

  std::vector<double> base_transformations() const override { return own_->base_transformations(); }

 private:
  static BasisTraits traits_for(const ReferenceCell& cell, BasisTraits traits) {
    traits.signature += fmt::format(" at {}", fmt::join(cell.origin_, " "));
    for (const auto& row : cell.matrix_) {
      traits.signature += fmt::format(", {}", fmt::join(row, " "));
    }
    if (traits.rule) traits.rule = cell.rule(*traits.rule);
    traits.hash = 0;
    return traits;
  }

  /// The toolkit's derivatives that make up one of gemcut's, with their weights.
  std::map<Derivative, double> by_chain_rule(const Derivative& derivative, int dimension) const {
    std::map<Derivative, double> sum{{Derivative{}, 1.0}};
    for (int axis = 0; axis < dimension; ++axis) {
      for (int k = 0; k < derivative.at(axis); ++k) {
        for (const auto& [lower, weight] : std::exchange(sum, {})) {
          for (int own = 0; own < dimension; ++own) {
            Derivative higher = lower;
            ++higher.at(own);
            sum[higher] += weight * cell_.matrix_.at(own).at(axis);
          }
        }
      }
    }
    return sum;
  }

  /// Undoes the Piola map from gemcut's cell to the toolkit's.
  void pull_back(std::vector<double>& values, std::size_t dimension) const {
    const Map map = traits().map;
    if (map == Map::l2_piola) {
      for (double& value : values) value *= cell_.determinant_;
    }
    if (map < Map::covariant_piola) return;
    const bool is_covariant = map == Map::covariant_piola || map == Map::double_covariant_piola;
    const auto along_axis = [&](std::size_t stride) {
      const std::vector<double> before = values;
      for (std::size_t k = 0; k < values.size(); ++k) {
        const std::size_t i = k / stride % dimension;
        values[k] = 0;
        for (std::size_t j = 0; j < dimension; ++j) {
          values[k] += (is_covariant ? cell_.matrix_.at(j).at(i) : cell_.adjugate_.at(i).at(j)) *
                       before[k - i * stride + j * stride];
        }
      }
    };
    along_axis(1);
    if (map >= Map::double_covariant_piola) along_axis(dimension);
  }

  ReferenceCell cell_;
  std::shared_ptr<const Basis> own_;
};

ReferenceCell::ReferenceCell(Cell cell, const Points& vertices) : cell_(cell) {
  require_points_in(cell, vertices);
  const Points ours = vertices_of(cell);
  const auto refuse = [&] {
    throw InputError(fmt::format(
        "a reference cell's vertices must be an affine image of those of gemcut's {}, in its order",
        name_of(cell)));
  };
  if (vertices.count != ours.count) refuse();
  // Each of gemcut's cells has its first vertex at the origin, and one at the end of each axis.
  for (int axis = 0; axis < ours.dimension; ++axis) {
    origin_.at(axis) = vertices.at(0, axis);
    int end = 0;
    while (ours.at(end, axis) != 1) ++end;
    for (int row = 0; row < ours.dimension; ++row) {
      matrix_.at(row).at(axis) = vertices.at(end, row) - vertices.at(0, row);
    }
  }
  for (int k = 0; k < 9; ++k) {
    const auto entry = [&](int i, int j) { return matrix_.at((k / 3 + i) % 3).at((k + j) % 3); };
    adjugate_.at(k % 3).at(k / 3) = entry(1, 1) * entry(2, 2) - entry(1, 2) * entry(2, 1);
  }
  for (int k = 0; k < 3; ++k) determinant_ += matrix_[0].at(k) * adjugate_.at(k)[0];
  const Points found = points(vertices);
  for (int v = 0; v < ours.count; ++v) {
    if (!is_same_point(found, v, ours, v)) refuse();
  }
}

Element ReferenceCell::element(std::shared_ptr<const Basis> basis) const {
  if (basis->traits().cell != cell_) {
    throw InputError(fmt::format("a basis on {} is given for a reference {}",
                                 with_article(basis->traits().cell), name_of(cell_)));
  }
  return {std::make_shared<MappedBasis>(*this, std::move(basis))};
}

Points ReferenceCell::points(const Points& own) const {
  require_points_in(cell_, own);
  Points ours{own.dimension, own.count};
  for (int k = 0; k < own.count * own.dimension; ++k) {
    double x = 0;
    for (int axis = 0; axis < own.dimension; ++axis) {
      x += adjugate_.at(k % own.dimension).at(axis) *
           (own.at(k / own.dimension, axis) - origin_.at(axis));
    }
    ours.coordinates.push_back(x / determinant_);
  }
  return ours;
}

Rule ReferenceCell::rule(const Rule& own) const {
  Rule ours{points(own.points), own.weights};
  for (double& weight : ours.weights) weight /= std::abs(determinant_);
  return ours;
}

int ReferenceCell::entity(const Points& corners) const {
  const Points given = points(corners);
  const Points ours = vertices_of(cell_);
  std::vector<int> vertices;
  for (int v = 0; v < ours.count; ++v) {
    for (int p = 0; p < given.count; ++p) {
      if (is_same_point(given, p, ours, v)) vertices.push_back(v);
    }
  }
  for (int dimension = 0; std::ssize(vertices) == given.count && dimension < ours.dimension;
       ++dimension) {
    const auto entities = entities_of(cell_, dimension);
    const auto found = std::ranges::find_if(
        entities, [&](auto& entity) { return std::ranges::is_permutation(entity, vertices); });
    if (found != entities.end()) return static_cast<int>(found - entities.begin());
  }
  throw InputError(fmt::format("no entity of the reference {} has the corners ({})", name_of(cell_),
                               fmt::join(corners.coordinates, ", ")));
}

}  // namespace gemcut::forms
