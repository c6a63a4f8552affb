// Picks the quadrature rule of an integral.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/choose_rule.hpp>
#include <gemcut/forms/degree.hpp>
#include <gemcut/forms/kronecker.hpp>
#include <gemcut/forms/site.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

std::vector<const Basis*> bases_in(const std::vector<Terminal>& terminals) {
  std::vector<const Basis*> bases;
  for (const Terminal& terminal : terminals) {
    if (!terminal.space) continue;
    for (const Layout::Block& block : terminal.space->layout().blocks) {
      bases.push_back(block.basis.get());
    }
  }
  return bases;
}

std::optional<Rule> rule_of_quadrature_elements(const gem::Expr& integrand) {
  const auto close = [](double a, double b) { return std::abs(a - b) < 1e-6; };
  const std::vector<Terminal> terminals = terminals_in({integrand});
  std::optional<Rule> rule;
  for (const Basis* basis : bases_in(terminals)) {
    const std::optional<Rule>& own = basis->traits().rule;
    if (!own) continue;
    if (rule && !std::ranges::equal(rule->weights, own->weights, close)) {
      throw InputError("an integrand has quadrature elements with different rules");
    }
    if (!rule) rule = own;
  }
  return rule;
}

}  // namespace

std::vector<Integral> group_by_quadrature(const Form& form) {
  std::vector<Integral> groups;
  for (const Integral& integral : form.integrals()) {
    const auto group = std::ranges::find_if(groups, [&](const Integral& other) {
      return other.measure.quadrature == integral.measure.quadrature &&
             std::ranges::equal(other.shape_directions, integral.shape_directions, {}, &Expr::value,
                                &Expr::value);
    });
    if (group == groups.end()) {
      groups.push_back(integral);
    } else {
      group->integrand = group->integrand + integral.integrand;
    }
  }
  return groups;
}

Rule choose_rule(const Integral& integral, const gem::Expr& integrand,
                 const std::vector<Argument>& arguments, Cell entity_cell, const Options& options) {
  const Quadrature& given = integral.measure.quadrature;
  if (auto rule = rule_of_quadrature_elements(integrand)) return *rule;
  if (given.rule) return *given.rule;
  const bool macro = std::ranges::any_of(arguments, [](const Argument& argument) {
    return std::ranges::any_of(argument.space().layout().blocks,
                               [](auto& block) { return block.basis->traits().macro; });
  });
  if (given.degree >= 0) return make_rule(entity_cell, *given.degree, given.scheme, macro);

  int degree = estimate_degree(integrand) +
               degree_of_measure(*integral.measure.mesh, dimension_of(entity_cell));
  for (const Expr& direction : integral.shape_directions) {
    degree += estimate_degree(direction.value());
  }
  Rule rule = make_rule(entity_cell, degree, given.scheme, macro);
  constexpr int suspiciously_many = 1000;
  if (rule.points.count > suspiciously_many && options.warn) {
    options.warn(
        fmt::format("the estimated quadrature degree is {}, which takes {} points on each {}; give "
                    "the measure a degree, as in dx(degree=4) in UFL or dx({{.degree = 4}}) in C++",
                    degree, rule.points.count, name_of(entity_cell)));
  }
  return rule;
}

bool is_worth_factorising(const Rule& rule, Cell entity_cell, const Integral& integral, int rank,
                          bool cells_in_lanes) {
  if (grid_extents(rule.points, entity_cell).size() < 2) return false;
  const Basis* largest = integral.measure.mesh->coordinates().blocks.front().basis.get();
  const std::vector<Terminal> terminals = terminals_in({integral.integrand.value()});
  for (const Basis* basis : bases_in(terminals)) {
    if (!basis->traits().rule && basis->traits().dof_count > largest->traits().dof_count) {
      largest = basis;
    }
  }
  // An axis of a few points fills only part of a vector, and each piece of a basis has its own
  // loops, so small tables are faster left whole.
  const double size = double(largest->traits().dof_count) * rule.points.count;
  const double smallest_size = rank == 2 ? 2000 : cells_in_lanes ? 0 : 1000;
  const auto product = size < smallest_size ? std::nullopt : KroneckerBasis::of(*largest, 0);
  const double pieces = product ? double(product->pieces().size()) : 0;
  // A matrix has a loop nest for each pair of pieces, which many tiny pieces do not repay.
  const bool is_fragmented = rank > 1 && pieces > std::max(8, largest->traits().dof_count / 8);
  return product && size >= smallest_size * pieces && !is_fragmented;
}

}  // namespace gemcut::forms
