// The key under which the cache keeps what is made from forms.
#include <algorithm>

#include <gemcut/backends/code.hpp>
#include <gemcut/forms/form_key.hpp>
#include <gemcut/gem/traversal.hpp>

namespace gemcut::forms {
namespace {

/// The place of `item` in `known`, and whether it had to be appended.
template <class T>
std::pair<std::size_t, bool> find_or_append(std::vector<T>& known, const T& item) {
  const auto place = static_cast<std::size_t>(std::ranges::find(known, item) - known.begin());
  const bool is_new = place == known.size();
  if (is_new) known.push_back(item);
  return {place, is_new};
}

/// The place that each item would have among the different ones, if they were sorted.
template <class T>
std::vector<std::ptrdiff_t> ranks_of(const std::vector<T>& items) {
  std::vector<T> sorted = items;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::vector<std::ptrdiff_t> ranks;
  ranks.reserve(items.size());
  for (const T& item : items) {
    ranks.push_back(std::ranges::lower_bound(sorted, item) - sorted.begin());
  }
  return ranks;
}

}  // namespace

FormKey::FormKey(const Options& options, const Convention& convention) {
  const auto& [scalar_type, diagonal, entity_cell, device, arch, observer, warn, threads, placement,
               linearisation, check, cells_in_the_lanes, accelerator, mapping, work_groups] =
      options;
  encoder_(scalar_type, diagonal, entity_cell, check);
  backends::encode(encoder_, target_for(arch), options.for_backend());
  const auto& [mode, three_coordinates, cells_in_lanes, trial_dofs, passes_points] = convention;
  encoder_(mode, three_coordinates, cells_in_lanes, trial_dofs);
  if (passes_points) encoder_.give_up();
}

void FormKey::add(const Expr& expr) {
  encoder_(expr.value(), expr.free_indices());
  roots_.push_back(expr.value());
}

void FormKey::add(const Points& points) {
  const auto& [dimension, count, coordinates] = points;
  encoder_(dimension, count, coordinates);
}

void FormKey::add(const Rule& rule) {
  const auto& [points, weights] = rule;
  (*this)(points, weights);
}

void FormKey::add(const Basis& basis) {
  const auto [place, is_new] = find_or_append(bases_, &basis);
  add(place);
  if (!is_new) return;
  const auto& [signature, cell, dof_count, degree, value_shape, map, continuous, shares_dofs, macro,
               transforms_dofs, hash, rule] = basis.traits();
  (*this)(signature, cell, dof_count, degree, value_shape, map, continuous, shares_dofs, macro,
          transforms_dofs, hash, rule);
  if (!basis.is_fixed_by_its_values() || macro) {
    encoder_.give_up();
  } else if (!rule) {
    // Basix gives some different elements one hash. Their values differ at a point like any other.
    Points inside{
        dimension_of(cell), 1, {0.2645751311064591, 0.3141592653589793, 0.1618033988749895}};
    inside.coordinates.resize(inside.dimension);
    encoder_(basis.tabulate(0, inside));
  }
}

void FormKey::add(const Layout& layout) {
  const auto& [signature, dof_count, shape, blocks, components, part_shapes, hash] = layout;
  (*this)(signature, dof_count, shape, part_shapes, hash, blocks.size(), components.size());
  for (const auto& [basis, offset, stride] : blocks) (*this)(*basis, offset, stride);
  for (const auto& [block, entry] : components) (*this)(block, entry);
}

void FormKey::add(const Mesh& mesh) {
  const auto [place, is_new] = find_or_append(meshes_, mesh);
  add(place);
  if (is_new) (*this)(mesh.cell(), mesh.geometric_dimension(), mesh.coordinates());
}

void FormKey::add(const Space& space) { (*this)(space.mesh(), space.layout()); }

void FormKey::add(const Integral& integral) {
  const auto& [integrand, measure, shape_directions] = integral;
  const auto& [type, mesh, subdomains, quadrature] = measure;
  const auto& [degree, scheme, rule] = quadrature;
  (*this)(integrand, shape_directions, type, mesh, subdomains, degree, scheme, rule);
}

void FormKey::add(const Form& form) {
  (*this)(form.with_vanished(), form.integrals().size(), form.arguments().size());
  for (const Expr& argument : form.arguments()) add(argument);
}

void FormKey::add_terminals() {
  gem::walk<gem::ExprHash>(roots_, operands_through_averages, [&](const gem::Expr& node) {
    if (terminal_of(node) != nullptr) terminals_.push_back(node);
  });
  add(terminals_.size());
  std::vector<std::pair<Terminal::Kind, std::uint64_t>> numbers;
  for (const gem::Expr& variable : terminals_) {
    const auto& [kind, name, shape, number, mesh, space, quantity, operand, order, side] =
        *terminal_of(variable);
    encoder_.explain(variable);
    encoder_(operand, kind == Terminal::Kind::argument ? number : 0);
    (*this)(kind, name, shape, mesh, space, quantity, order, side);
    numbers.emplace_back(kind, number);
  }
  encoder_(ranks_of(numbers));
}

std::optional<std::string> FormKey::finish() {
  add_terminals();
  encoder_(ranks_of(meshes_));
  return encoder_.finish();
}

}  // namespace gemcut::forms
