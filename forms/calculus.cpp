// Derivatives of expressions: in space, with respect to a variable, and along a function.
#include <algorithm>

#include <fmt/core.h>

#include <gemcut/forms/calculus.hpp>
#include <gemcut/forms/chain_rule.hpp>
#include <gemcut/forms/functions.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem.hpp>
#include <gemcut/gem/index_set.hpp>
#include <gemcut/gem/subscript.hpp>

namespace gemcut::forms {
namespace {

using gem::Indices;
using Kind = Terminal::Kind;

/// The chain rule through a curved map in three dimensions grows some 25 times with each order.
int max_derivative_order(const Mesh& mesh) {
  return mesh.is_affine() || dimension_of(mesh.cell()) < 3 ? 8 : 5;
}

int dimension_for(const Expr& a, std::optional<int> dimension) {
  for (const Terminal& terminal : terminals_in({a.value()})) {
    if (!terminal.mesh) continue;
    const int own = terminal.mesh->geometric_dimension();
    if (dimension.value_or(own) != own) {
      throw InputError(fmt::format("a derivative in {} dimensions is taken of '{}', which is in {}",
                                   *dimension, terminal.name, own));
    }
    dimension = own;
  }
  if (!dimension) throw InputError("grad(): the operand is on no mesh, so give the dimension too");
  return *dimension;
}

bool has_zero_gradient(const Terminal& terminal) {
  if (terminal.kind == Kind::geometry) {
    return is_piecewise_constant(terminal.quantity, *terminal.mesh);
  }
  if (terminal.kind != Kind::coefficient) return terminal.kind != Kind::argument;
  // A quadrature element has no gradient, and says so when it is asked for one.
  return std::ranges::all_of(terminal.space->layout().blocks, [&](const Layout::Block& block) {
    const BasisTraits& traits = block.basis->traits();
    return traits.degree == 0 && !traits.rule &&
           (traits.map == Map::identity || terminal.mesh->is_affine());
  });
}

/// The derivative along axis `k` of space.
gem::Expr partial(const Expr& a, const gem::Expr& k) {
  return differentiate(
      a.value(), Direction::spatial, [&](const gem::Expr& node) -> std::optional<gem::Expr> {
        Terminal terminal = *terminal_of(node);
        if (has_zero_gradient(terminal)) return std::nullopt;
        if (const int most = max_derivative_order(*terminal.mesh); ++terminal.order > most) {
          throw UnsupportedError(
              fmt::format("{} is differentiated past the limit of order {}",
                          terminal.name.empty() ? "a function" : "'" + terminal.name + "'", most));
        }
        const bool is_coordinate = terminal.is(Quantity::spatial_coordinate);
        const Expr gradient = is_coordinate ? identity(terminal.shape[0]) : to_expr(terminal);
        const Indices axes = gem::indices_for(node.shape());
        gem::Exprs subscripts(axes.begin(), axes.end());
        subscripts.push_back(k);
        return gem::component_tensor(axes, gradient.value().at(subscripts));
      });
}

Expr gradient(const Expr& a, std::optional<int> dimension, bool axis_first) {
  const Index k{dimension_for(a, dimension)};
  const Indices axes = gem::indices_for(a.value().shape());
  return Expr{
      gem::component_tensor(axis_first ? gem::concatenate({k}, axes) : gem::concatenate(axes, {k}),
                            gem::indexed(partial(a, k), axes)),
      a.free_indices()};
}

Expr divergence(const char* operation, const Expr& a, bool over_first_axis) {
  require_shape(a.rank() > 0, operation, "a vector or a tensor", a);
  const Indices axes = gem::indices_for(a.value().shape());
  const Index k = over_first_axis ? axes.front() : axes.back();
  dimension_for(a, static_cast<int>(*k.extent().as_integer()));
  return Expr{gem::component_tensor(gem::without(axes, {k}),
                                    gem::index_sum(k, gem::indexed(partial(a, k), axes))),
              a.free_indices()};
}

/// `value` under the gradients and the restriction that `terminal` has.
Expr modified_like(const Terminal& terminal, Expr value) {
  for (int k = 0; k < terminal.order; ++k) {
    value = grad(value, terminal.mesh->geometric_dimension());
  }
  return restricted(value, terminal.side);
}

/// Differentiates along functions, through averages too. `rule` is for the other terminals.
gem::Expr along(const gem::Expr& expr,
                const std::function<std::optional<gem::Expr>(const Terminal&)>& rule) {
  return differentiate(
      expr, Direction::function, [&](const gem::Expr& node) -> std::optional<gem::Expr> {
        const Terminal& terminal = *terminal_of(node);
        if (!terminal.is_average()) return rule(terminal);
        return average(terminal.kind, Expr{along(terminal.operand, rule)}, terminal.side).value();
      });
}

/// The marker of a `variable`, if that is what `a` is.
std::optional<gem::Expr> marker_of(const Expr& a) {
  const gem::Expr& value = a.value();
  const gem::Expr& entry = value.op() == gem::Op::component_tensor ? value.operand(0) : value;
  std::optional<gem::Expr> newest;
  for (const gem::Expr& term : entry.op() == gem::Op::add ? entry.operands() : gem::Exprs{entry}) {
    const gem::Expr& array = gem::array_of(term.op() == gem::Op::cast ? term.operand(0) : term);
    const Terminal* terminal = terminal_of(array);
    if (terminal == nullptr || terminal->kind != Kind::marker || array.shape() != value.shape()) {
      continue;
    }
    if (!newest || terminal_of(*newest)->number < terminal->number) newest = array;
  }
  return newest;
}

void require_same_shape(const char* operation, const Expr& function, const Expr& other) {
  if (function.shape() != other.shape()) {
    throw InputError(fmt::format("{}: shapes {} and {} differ", operation,
                                 gem::to_string(function.value().shape()),
                                 gem::to_string(other.value().shape())));
  }
}

/// Adds to the direction of each coefficient that `function` is, or has entries of.
void spread(const Expr& function, const Expr& direction, gem::ExprMap<gem::Expr>& directions) {
  require_same_shape("derivative()", function, direction);
  const gem::Expr& array = gem::array_of(function.value());
  const Terminal* terminal = terminal_of(array);
  if (terminal == nullptr && function.rank() > 0) {
    for (int i = 0; i < function.shape().front(); ++i) {
      spread(function[i], direction[i], directions);
    }
    return;
  }
  if (terminal == nullptr ||
      (terminal->kind != Kind::coefficient && terminal->kind != Kind::constant) ||
      terminal->order > 0 || terminal->side != Side::none ||
      !function.value().free_indices().empty()) {
    throw InputError("derivative(): expected a coefficient, or entries of one, found " +
                     gem::describe(function.value()));
  }
  gem::Expr whole = direction.value();
  if (array != function.value()) {
    gem::Exprs entries(*gem::constant_size(array.shape()));
    entries.at(*gem::flat_offset(function.value()).as_integer()) = whole;
    whole = gem::list_tensor(array.shape(), std::move(entries));
  }
  gem::Expr& total = directions.try_emplace(array, gem::zeros(array.shape())).first->second;
  total = total + whole;
}

}  // namespace

Expr grad(const Expr& a, std::optional<int> dimension) { return gradient(a, dimension, false); }
Expr nabla_grad(const Expr& a, std::optional<int> dimension) {
  return gradient(a, dimension, true);
}
Expr div(const Expr& a) { return divergence("div()", a, false); }
Expr nabla_div(const Expr& a) { return divergence("nabla_div()", a, true); }

Expr curl(const Expr& a) {
  const int dimension = a.rank() == 0 ? 2 : a.shape().front();
  require_shape(a.rank() <= 1 && (dimension == 2 || dimension == 3), "curl()",
                "a scalar or a vector of 2 or 3", a);
  const Expr g = grad(a, dimension);
  if (a.rank() == 0) return as_vector({g[1], -g[0]});
  const auto circulation = [&](int i, int j) { return g(j, i) - g(i, j); };
  return dimension == 2 ? circulation(0, 1)
                        : as_vector({circulation(1, 2), circulation(2, 0), circulation(0, 1)});
}

Expr Dx(const Expr& a, const gem::Expr& axis) { return nabla_grad(a)[axis]; }

Expr variable(const Expr& a) { return variable(a, Terminal::new_number()); }

Expr variable(const Expr& a, std::uint64_t label) {
  if (!a.value().free_indices().empty()) {
    throw InputError("variable(): the operand has free indices");
  }
  return a +
         to_expr({.kind = Kind::marker, .name = "variable", .shape = a.shape(), .number = label});
}

Expr diff(const Expr& a, const Expr& with_respect_to) {
  const gem::Expr leaf = marker_of(with_respect_to).value_or(with_respect_to.value());
  const Terminal* wanted = terminal_of(leaf);
  if (wanted != nullptr && wanted->is(Quantity::spatial_coordinate)) {
    return grad(a, wanted->shape.front());
  }
  if (wanted == nullptr || wanted->order > 0 || wanted->kind == Kind::geometry ||
      wanted->is_average()) {
    throw InputError("diff(): expected a variable, a coefficient or the coordinate, found " +
                     gem::describe(leaf));
  }
  const Indices own = gem::indices_for(leaf.shape());
  const Indices last = gem::indices_for(leaf.shape());
  gem::Expr unit = 1.0;
  for (std::size_t k = 0; k < own.size(); ++k) unit = unit * gem::delta(own[k], last[k]);
  const gem::Expr d = along(a.value(), [&](const Terminal& terminal) -> std::optional<gem::Expr> {
    if (terminal.order > 0 || to_expr(terminal.base()).value() != leaf) return std::nullopt;
    return gem::component_tensor(own, unit);
  });
  const Indices first = gem::indices_for(d.shape());
  return Expr{gem::component_tensor(gem::concatenate(first, last), gem::indexed(d, first)),
              a.free_indices()};
}

Expr derivative(const Expr& a, const Replacements& directions) {
  gem::ExprMap<gem::Expr> by_coefficient;
  for (const auto& [function, direction] : directions) spread(function, direction, by_coefficient);
  return Expr{along(a.value(), [&](const Terminal& terminal) -> std::optional<gem::Expr> {
    const auto found = by_coefficient.find(to_expr(terminal.base()).value());
    if (found == by_coefficient.end()) return std::nullopt;
    return modified_like(terminal, Expr{found->second}).value();
  })};
}

Expr replace(const Expr& a, const Replacements& replacements) {
  gem::ExprMap<Expr> images;
  for (const auto& [function, image] : replacements) {
    const Terminal* terminal = terminal_of(function.value());
    if (terminal == nullptr || terminal->order > 0 || terminal->side != Side::none) {
      throw InputError("replace(): expected a function or a geometric quantity, found " +
                       gem::describe(function.value()));
    }
    require_same_shape("replace()", function, image);
    images.emplace(function.value(), image);
  }
  return Expr{map_terminals(a.value(), [&](const Terminal& terminal) -> std::optional<Expr> {
    const auto found = images.find(to_expr(terminal.base()).value());
    if (found == images.end()) return std::nullopt;
    return modified_like(terminal, found->second);
  })};
}

}  // namespace gemcut::forms
