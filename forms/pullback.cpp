// Pulls an expression of the form language back to scalar functions of samples.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/chain_rule.hpp>
#include <gemcut/forms/degree.hpp>
#include <gemcut/forms/pullback.hpp>
#include <gemcut/forms/quantities.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/grid.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/retype.hpp>
#include <gemcut/gem/scalarise.hpp>

namespace gemcut::forms {
namespace {

using Kind = Terminal::Kind;

std::string label(const Terminal& terminal) {
  if (terminal.kind == Kind::argument) {
    return terminal.number == 0 ? "the test function" : "the trial function";
  }
  return terminal.name.empty() ? "a coefficient" : "'" + terminal.name + "'";
}

bool is_single_valued(const Terminal& terminal, int entity_dimension) {
  if (terminal.kind == Kind::facet_average || terminal.mesh->dimension() == entity_dimension) {
    return terminal.kind != Kind::argument;
  }
  if (terminal.order > 0) return false;
  if (terminal.kind == Kind::geometry) return is_single_valued(terminal.quantity);
  return terminal.kind == Kind::coefficient &&
         std::ranges::all_of(terminal.space->layout().blocks,
                             [](auto& block) { return block.basis->traits().continuous; });
}

gem::Exprs entries_of_parameter(const gem::Expr& parameter) {
  gem::Exprs entries;
  for (gem::Grid grid{*gem::constant_extents(parameter.shape())}; !grid.done(); grid.advance()) {
    entries.push_back(parameter.at({grid.point().begin(), grid.point().end()}));
  }
  return entries;
}

}  // namespace

gem::Expr Pullback::specialised(const gem::Expr& expr) const {
  return inputs_.is_complex ? expr : gem::retype({expr}, gem::part_type).front();
}

const CellMap& Pullback::map_at(int site, Side side, int dimension) {
  return maps_
      .try_emplace({site, side, dimension}, samples_, inputs_.coordinates, site, side, dimension)
      .first->second;
}

const CellMap& Pullback::entity_map(int site) {
  return map_at(site, inputs_.two_sided ? Side::plus : Side::none,
                dimension_of(samples_.site(site).entity_cell));
}

const CellMap& Pullback::map_for(const Mesh& mesh, int site, Side side) {
  const Site& here = samples_.site(site);
  const int dimension = samples_.field(inputs_.coordinates).space.mesh().geometric_dimension();
  if ((mesh.cell() != here.cell && mesh.cell() != here.entity_cell) ||
      mesh.geometric_dimension() != dimension) {
    throw InputError(fmt::format("a mesh whose cell is {} in {} dimensions is used on {} in {}",
                                 with_article(mesh.cell()), mesh.geometric_dimension(),
                                 with_article(here.entity_cell), dimension));
  }
  return map_at(site, side, mesh.dimension());
}

Side Pullback::side_of(const Terminal& terminal, Side inherited) {
  if (!terminal.mesh) return Side::none;
  const Side side = terminal.side == Side::none ? inherited : terminal.side;
  if (!inputs_.two_sided && side == Side::plus) return Side::none;  // The only cell is the first.
  if (!inputs_.two_sided && side == Side::minus) {
    throw InputError(label(terminal) + " is restricted, but not in an interior facet integral");
  }
  uses_minus_side_ = uses_minus_side_ || side == Side::minus;
  // What is inside a facet average says its own side.
  if (!inputs_.two_sided || side != Side::none || terminal.kind == Kind::facet_average) return side;
  if (!is_single_valued(terminal,
                        samples_.field(inputs_.coordinates).space.mesh().dimension() - 1)) {
    throw InputError(fmt::format("{}{} has two values on an interior facet, so restrict it",
                                 terminal.order > 0 ? "the gradient of " : "", label(terminal)));
  }
  return Side::plus;
}

gem::Exprs Pullback::at_site(const gem::Expr& expr, int site, Side side) {
  gem::ExprMap<const gem::Exprs*> leaves;
  return gem::scalarise(specialised(expr), [&](const gem::Expr& variable, std::size_t position) {
    const Terminal* written = terminal_of(variable);
    if (written == nullptr) {
      throw InputError(gem::describe(variable) + " is no terminal of the form language");
    }
    const gem::Exprs*& known = leaves[variable];
    if (known == nullptr) {
      Terminal terminal = *written;
      terminal.side = side_of(terminal, side);
      known = &entries(terminal, site);
    }
    const gem::Expr& entry = known->at(position);
    if (written->kind != Kind::argument) return entry;
    return atom_for(samples_.field(inputs_.fields.at(to_expr(written->base()).value())).argument,
                    entry);
  });
}

const gem::Exprs& Pullback::entries(const Terminal& terminal, int site) {
  const gem::Expr key = to_expr(terminal).value();
  if (const auto known = entries_[site].find(key); known != entries_[site].end()) {
    return known->second;
  }
  if (terminal.order == 0) return entries_[site][key] = undifferentiated(terminal, site);
  Terminal lower = terminal;
  --lower.order;
  if (terminal.is(Quantity::cell_coordinate)) {
    lower.quantity = Quantity::jacobian_inverse;
    lower.shape.push_back(terminal.mesh->geometric_dimension());
    return entries(lower, site);
  }
  if (terminal.is(Quantity::facet_coordinate) || terminal.is(Quantity::quadrature_weight)) {
    throw UnsupportedError(label(terminal) + " has no gradient");
  }
  gem::Exprs result;
  for (const gem::Expr& entry : entries(lower, site)) {
    result.append_range(map_for(*terminal.mesh, site, terminal.side).gradient(entry));
  }
  return entries_[site][key] = std::move(result);
}

gem::Exprs Pullback::undifferentiated(const Terminal& terminal, int site) {
  const gem::Expr base = to_expr(terminal.base()).value();
  if (terminal.kind == Kind::marker) return gem::Exprs(*gem::constant_size(base.shape()));
  if (terminal.is_average()) return averaged(terminal, site);
  gem::Exprs result;
  if (terminal.kind == Kind::constant) {
    for (const gem::Expr& entry : entries_of_parameter(inputs_.constants.at(base))) {
      result.push_back(samples_.opaque(entry));
    }
    return result;
  }
  const CellMap& map = map_for(*terminal.mesh, site, terminal.side);
  if (terminal.kind == Kind::geometry) return entries_of(value_of(terminal.quantity, map));
  std::map<int, gem::Exprs> blocks;
  for (const auto [block, entry] : terminal.space->layout().components) {
    if (!blocks.contains(block)) {
      blocks[block] = entries_of(map.push_forward(inputs_.fields.at(base), block));
    }
    result.push_back(blocks[block][entry]);
  }
  return result;
}

gem::Exprs Pullback::averaged(const Terminal& terminal, int site) {
  const Mesh& mesh = samples_.field(inputs_.coordinates).space.mesh();
  const bool over_facet = terminal.kind == Kind::facet_average;
  if (over_facet && dimension_of(samples_.site(site).entity_cell) != mesh.dimension() - 1) {
    throw InputError("facet_avg() is defined only on facets");
  }
  int dimension = mesh.dimension() - 1;
  const std::vector<Terminal> inside = terminals_in({terminal.operand});
  for (const Terminal& t : inside) {
    dimension = over_facet || !t.mesh ? dimension : std::max(dimension, t.mesh->dimension());
  }
  const Side side = inputs_.two_sided && terminal.side == Side::none ? Side::plus : terminal.side;
  // The estimate for the measure is too low on prisms and pyramids.
  const int measure = mesh.is_affine() ? 0
                                       : std::max(degree_of_measure(mesh, dimension),
                                                  dimension * mesh.coordinates().degree());
  const CellMap map = with_rule(map_at(site, side, dimension),
                                estimate_degree(specialised(terminal.operand)) + measure);
  const gem::Expr reciprocal =
      1 / (mesh.is_affine() ? entries_of(value_of(Quantity::cell_volume, map)).front()
                            : integrate(1.0, map));
  const bool has_argument = std::ranges::contains(inside, Kind::argument, &Terminal::kind);
  enclosing_sites_[map.site_number()] = site;
  gem::Exprs result = at_site(terminal.operand, map.site_number(), terminal.side);
  for (gem::Expr& entry : result) {
    const auto is_atom = [&](const gem::Expr& node) { return definition_of_.contains(node); };
    // With an argument inside, the sum waits until the whole term is known. It is linear there.
    const bool waits = has_argument && std::ranges::any_of(gem::post_order({entry}), is_atom);
    entry = waits ? entry * (samples_.opaque(map.site().weights()) * map.scale() * reciprocal)
                  : integrate(entry, map) * reciprocal;
  }
  return result;
}

gem::Indices Pullback::open_indices(int site) const {
  gem::Indices indices;
  for (auto found = enclosing_sites_.find(site); found != enclosing_sites_.end();
       found = enclosing_sites_.find(found->second)) {
    indices = gem::unite(indices, samples_.site(found->first).indices);
  }
  return indices;
}

gem::Expr Pullback::atom_for(int argument, const gem::Expr& definition) {
  if (definition.is_zero()) return definition;
  if (const auto known = atom_of_.find(definition); known != atom_of_.end()) return known->second;
  gem::Expr atom = gem::variable(
      {.name = "atom", .kind = gem::Symbol::Kind::temporary, .serial = std::ssize(atom_of_)}, {},
      gem::DType::float64);
  atom_of_.emplace(definition, atom);
  definition_of_.emplace(atom, definition);
  atoms_[argument].emplace_back(atom, definition);
  return atom;
}

gem::Expr Pullback::without_atoms(const gem::Expr& scalar) const {
  return gem::replace({scalar}, definition_of_).front();
}

gem::Expr Pullback::shape_derivative(const gem::Expr& scalar, const Expr& direction) {
  const Mesh& mesh = samples_.field(inputs_.coordinates).space.mesh();
  return differentiate(
      without_atoms(scalar), Direction::function,
      [&](const gem::Expr& placeholder) -> std::optional<gem::Expr> {
        const Sample* found = samples_.find(placeholder);
        if (found == nullptr && samples_.is_an_integral(placeholder)) {
          throw UnsupportedError(
              "a derivative with respect to the coordinates cannot go through an average, or the "
              "volume of a curved cell");
        }
        if (found == nullptr || found->field != inputs_.coordinates) return std::nullopt;
        const Sample sample = *found;
        gem::Expr moved =
            without_atoms(at_site(direction.value(), sample.site, sample.side).at(sample.block));
        for (int axis = 0; axis < mesh.dimension(); ++axis) {
          for (int k = 0; k < sample.derivative.at(axis); ++k) {
            moved = map_at(sample.site, sample.side, mesh.dimension()).partial(moved, axis);
          }
        }
        return moved;
      });
}

}  // namespace gemcut::forms
