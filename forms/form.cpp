// Measures, integrals and forms.
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include <gemcut/forms/form.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

Exprs of_kind(Terminal::Kind kind, const gem::Exprs& roots) {
  std::map<std::uint64_t, Expr> by_number;
  for (const Terminal& terminal : terminals_in(roots)) {
    if (terminal.kind == kind) by_number.emplace(terminal.number, to_expr(terminal.base()));
  }
  Exprs result;
  for (const auto& entry : by_number) result.push_back(entry.second);
  return result;
}

Mesh only_mesh_of(const Expr& integrand) {
  std::set<Mesh> meshes;
  for (const Terminal& terminal : terminals_in({integrand.value()})) {
    if (terminal.mesh) meshes.insert(*terminal.mesh);
  }
  if (meshes.size() != 1) {
    throw InputError(
        fmt::format("the integrand is on {} meshes, so name one in the measure, as in dx(mesh)",
                    meshes.size()));
  }
  return *meshes.begin();
}

}  // namespace

std::string_view name_of(IntegralType type) {
  constexpr std::array names{"cell", "exterior_facet", "interior_facet", "vertex", "ridge"};
  return names.at(std::to_underlying(type));
}

Form::Form(std::vector<Integral> integrals, const std::vector<Argument>& declared) {
  for (Integral& integral : integrals) {
    if (!integral.integrand.value().is_zero() || integral.integrand.rank() > 0) {
      integrals_.push_back(std::move(integral));
    } else if (integral.measure.mesh) {
      vanished_.push_back({0, integral.measure});
    }
  }
  for (auto& [integrand, measure, directions] : integrals_) {
    require_shape(integrand.rank() == 0, "integral", "a scalar integrand", integrand);
    if (!integrand.value().free_indices().empty()) {
      throw InputError("integral: the integrand has free indices");
    }
    if (!measure.mesh) measure.mesh = only_mesh_of(integrand);
    for (const int id : measure.subdomains) {
      if (id < everywhere) {
        throw InputError(fmt::format("integral: the subdomain id {} is negative", id));
      }
    }
  }
  gem::Exprs all = roots();
  for (const Argument& argument : declared) all.push_back(argument.value());
  arguments_ = arguments_in(all);
}

std::vector<Integral> Form::with_vanished() const {
  std::vector<Integral> all = integrals_;
  all.append_range(vanished_);
  return all;
}

gem::Exprs Form::roots() const {
  gem::Exprs all;
  for (const Integral& integral : integrals_) {
    all.push_back(integral.integrand.value());
    for (const Expr& direction : integral.shape_directions) all.push_back(direction.value());
  }
  return all;
}

Form Form::part(IntegralType type, int subdomain) const {
  std::vector<Integral> chosen;
  for (const Integral& integral : with_vanished()) {
    for (const int id : integral.measure.subdomains) {
      if (integral.measure.type != type || id != subdomain) continue;
      chosen.push_back({integral.integrand, integral.measure(id), integral.shape_directions});
    }
  }
  return Form{std::move(chosen), arguments_};
}

std::vector<std::pair<IntegralType, int>> Form::parts() const {
  std::set<std::pair<IntegralType, int>> keys;
  for (const Integral& integral : integrals_) {
    for (const int id : integral.measure.subdomains) keys.emplace(integral.measure.type, id);
  }
  return {keys.begin(), keys.end()};
}

Form operator*(const Expr& integrand, const Measure& measure) {
  return Form{{{integrand, measure}}};
}

Form operator+(const Form& a, const Form& b) {
  std::vector<Integral> integrals = a.with_vanished();
  for (Integral& integral : b.with_vanished()) integrals.push_back(std::move(integral));
  std::vector<Argument> declared = a.arguments();
  declared.append_range(b.arguments());
  return Form{std::move(integrals), declared};
}

Form operator*(const Expr& factor, const Form& form) {
  if (std::ranges::any_of(terminals_in({factor.value()}),
                          [](auto& t) { return t.mesh.has_value(); })) {
    throw InputError("a form can be multiplied only by numbers and constants");
  }
  std::vector<Integral> integrals = form.with_vanished();
  for (Integral& integral : integrals) integral.integrand = factor * integral.integrand;
  return Form{std::move(integrals), form.arguments()};
}

std::vector<Argument> arguments_in(const gem::Exprs& roots) {
  std::map<int, Space> spaces;
  for (const Terminal& terminal : terminals_in(roots)) {
    if (terminal.kind != Terminal::Kind::argument) continue;
    if (spaces.emplace(static_cast<int>(terminal.number), *terminal.space).first->second !=
        *terminal.space) {
      throw InputError(fmt::format("the form has {} functions in two different spaces",
                                   terminal.number == 0 ? "test" : "trial"));
    }
  }
  std::vector<Argument> arguments;
  for (const auto& [number, space] : spaces) arguments.emplace_back(space, number);
  return arguments;
}

Exprs coefficients_in(const gem::Exprs& roots) {
  return of_kind(Terminal::Kind::coefficient, roots);
}
Exprs constants_in(const gem::Exprs& roots) { return of_kind(Terminal::Kind::constant, roots); }

}  // namespace gemcut::forms
