// Picks the quadrature rule of an integral.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <gemcut/forms/choose_rule.hpp>
#include <gemcut/forms/degree.hpp>
#include <gemcut/forms/site.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

std::vector<const BasisTraits*> bases_in(const std::vector<Terminal>& terminals) {
  std::vector<const BasisTraits*> bases;
  for (const Terminal& terminal : terminals) {
    if (!terminal.space) continue;
    for (const Layout::Block& block : terminal.space->layout().blocks)
      bases.push_back(&block.basis->traits());
  }
  return bases;
}

std::optional<Rule> rule_of_quadrature_elements(const gem::Expr& integrand) {
  const auto close = [](double a, double b) { return std::abs(a - b) < 1e-6; };
  const std::vector<Terminal> terminals = terminals_in({integrand});
  std::optional<Rule> rule;
  for (const BasisTraits* basis : bases_in(terminals)) {
    if (!basis->rule) continue;
    if (rule && !std::ranges::equal(rule->weights, basis->rule->weights, close)) {
      throw InputError("an integrand has quadrature elements with different rules");
    }
    if (!rule) rule = basis->rule;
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
  for (const Expr& direction : integral.shape_directions)
    degree += estimate_degree(direction.value());
  Rule rule = make_rule(entity_cell, degree, given.scheme, macro);
  constexpr int suspiciously_many = 1000;
  if (rule.points.count > suspiciously_many && options.warn) {
    options.warn(
        fmt::format("the estimated quadrature degree is {}, which takes {} points on each {}; give "
                    "the measure a "
                    "degree, as in dx(degree=4) in UFL or dx({{.degree = 4}}) in C++",
                    degree, rule.points.count, name_of(entity_cell)));
  }
  return rule;
}

bool is_worth_factorising(const Rule& rule, Cell entity_cell, const Integral& integral) {
  if (!is_box(entity_cell) || integral.measure.type != IntegralType::cell || !grid_of(rule.points))
    return false;
  // An axis of a few points fills only part of a vector, so small tables are faster left whole.
  constexpr double smallest_factorised_table = 1000;
  const std::vector<Terminal> terminals = terminals_in({integral.integrand.value()});
  double dofs = integral.measure.mesh->node_count();
  for (const BasisTraits* basis : bases_in(terminals)) {
    if (!basis->value_shape.empty()) return false;
    if (!basis->rule) dofs = std::max<double>(dofs, basis->dof_count);
  }
  return dofs * rule.points.count >= smallest_factorised_table;
}

}  // namespace gemcut::forms
