// The map from a reference cell to the physical one, at a site, in terms of samples.
#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/cell_map.hpp>
#include <gemcut/forms/chain_rule.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/scalarise.hpp>

namespace gemcut::forms {
namespace {

Expr tensor_of(const std::vector<int>& shape, gem::Exprs entries) {
  return Expr{gem::list_tensor({shape.begin(), shape.end()}, std::move(entries))};
}

}  // namespace

gem::Exprs entries_of(const Expr& tensor) {
  return gem::scalarise(tensor.value(),
                        [](const gem::Expr& placeholder, std::size_t) { return placeholder; });
}

CellMap::CellMap(Samples& samples, int coordinates, int site, Side side, int dimension)
    : samples_(samples),
      coordinates_(coordinates),
      site_(site),
      side_(side),
      dimension_(dimension) {}

Expr CellMap::reference_tensor(const std::vector<int>& shape, bool varies,
                               const std::function<std::vector<double>(int, int)>& at) const {
  const auto size = static_cast<std::size_t>(*gem::constant_size({shape.begin(), shape.end()}));
  gem::Exprs entries;
  for (std::size_t k = 0; k < size; ++k) {
    entries.push_back(samples_.opaque(site().table(
        side_, varies ? site().indices : gem::Indices{}, [&](int entity, int permutation) {
          const std::vector<double> all = at(entity, permutation);
          std::vector<double> column;
          for (std::size_t position = k; position < all.size(); position += size) {
            column.push_back(all[position]);
          }
          return column;
        })));
  }
  return tensor_of(shape, std::move(entries));
}

Expr CellMap::tangents(bool permuted) const {
  const int count = dimension_of(site().entity_cell);
  Points corners{count, count + 1, std::vector<double>(std::size_t(count) * (count + 1))};
  for (int k = 0; k < count; ++k) corners.coordinates[(k + 1) * count + k] = 1;
  return reference_tensor({mesh().dimension(), count}, false, [&](int entity, int permutation) {
    const Points placed =
        place_on_entity(corners, mesh().cell(), entity, permuted ? permutation : 0);
    std::vector<double> edges;
    for (int k = 0; k < placed.dimension * count; ++k) {
      edges.push_back(placed.at(k % count + 1, k / count) - placed.at(0, k / count));
    }
    return edges;
  });
}

Expr CellMap::position() const {
  gem::Exprs entries;
  for (int axis = 0; axis < mesh().geometric_dimension(); ++axis) {
    entries.push_back(samples_.placeholder({coordinates_, site_, side_, axis}));
  }
  return Expr{gem::list_tensor(entries)};
}

Expr CellMap::jacobian() const {
  gem::Exprs entries;
  for (const gem::Expr& coordinate : entries_of(position())) {
    for (int axis = 0; axis < dimension_; ++axis) entries.push_back(partial(coordinate, axis));
  }
  return tensor_of({mesh().geometric_dimension(), dimension_}, std::move(entries));
}

gem::Expr CellMap::scale() const {
  if (dimension_ == 0) return 1.0;
  const Expr determinant = det(jacobian());
  return entries_of(dimension_ < mesh().geometric_dimension() ? determinant : abs(determinant))
      .front();
}

gem::Expr CellMap::partial(const gem::Expr& scalar, int axis) const {
  const gem::Exprs directions = is_entity() ? entries_of(tangents()) : gem::Exprs{};
  return differentiate(scalar, Direction::spatial,
                       [&](const gem::Expr& placeholder) -> std::optional<gem::Expr> {
                         const Sample* sample = samples_.find(placeholder);
                         if (sample == nullptr) return std::nullopt;
                         const auto along = [&, next = *sample](int own_axis) {
                           Sample higher = next;
                           ++higher.derivative.at(own_axis);
                           return samples_.placeholder(higher);
                         };
                         if (samples_.field(sample->field).space.mesh().dimension() == dimension_) {
                           return along(axis);
                         }
                         gem::Expr sum;
                         for (int k = 0; k < mesh().dimension(); ++k) {
                           sum = sum + directions[k * dimension_ + axis] * along(k);
                         }
                         return sum;
                       });
}

gem::Exprs CellMap::gradient(const gem::Expr& scalar) const {
  gem::Exprs result(mesh().geometric_dimension());
  if (dimension_ == 0) return result;
  if (!inverse_) {
    const Expr J = jacobian();
    const bool is_square = dimension_ == mesh().geometric_dimension();
    inverse_ = is_square ? Inverse{entries_of(transpose(cofac(J))), entries_of(1 / det(J)).front()}
                         : Inverse{entries_of(inv(J)), 1.0};
  }
  for (int axis = 0; axis < dimension_; ++axis) {
    const gem::Expr derivative = partial(scalar, axis);
    for (std::size_t k = 0; k < result.size(); ++k) {
      result[k] = result[k] + inverse_->entries[axis * result.size() + k] * derivative;
    }
  }
  for (gem::Expr& entry : result) entry = inverse_->factor * entry;
  return result;
}

Expr CellMap::push_forward(int field, int block) const {
  const BasisTraits& traits = samples_.field(field).space.layout().blocks[block].basis->traits();
  gem::Exprs entries;
  for (int component = 0; component < traits.value_size(); ++component) {
    entries.push_back(samples_.placeholder({field, site_, side_, block, component}));
  }
  Expr value = tensor_of(traits.value_shape, std::move(entries));
  if (traits.map == Map::identity) return value;
  const Expr J = jacobian();
  const Expr shrink = 1 / det(J);
  switch (traits.map) {
    case Map::covariant_piola:
      return transpose(inv(J)) * value;
    case Map::contravariant_piola:
      return shrink * J * value;
    case Map::double_covariant_piola:
      return transpose(inv(J)) * value * inv(J);
    case Map::double_contravariant_piola:
      return shrink * J * value * transpose(shrink * J);
    default:
      return shrink * value;
  }
}

}  // namespace gemcut::forms
