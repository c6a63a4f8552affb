// Forms made from forms.
#include <algorithm>

#include <gemcut/forms/algebra.hpp>
#include <gemcut/forms/form_operators.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::forms {
namespace {

template <class Map>
std::vector<Integral> map_integrands(const Form& form, Map map) {
  std::vector<Integral> integrals = form.with_vanished();
  for (Integral& integral : integrals) integral.integrand = map(integral.integrand);
  return integrals;
}

std::vector<Argument> with_those_in(std::vector<Argument> arguments, const Expr& expr) {
  for (const Argument& argument : arguments_in({expr.value()})) arguments.push_back(argument);
  return arguments;
}

const Argument* trial_function_of(const Form& form) {
  return form.rank() > 0 && form.arguments().back().number() == 1 ? &form.arguments().back()
                                                                  : nullptr;
}

}  // namespace

Form derivative(const Form& form, const Expr& function, const Expr& direction) {
  const std::vector<Argument> arguments = with_those_in(form.arguments(), direction);
  const Terminal* terminal = terminal_of(function.value());
  if (terminal != nullptr && terminal->is(Quantity::spatial_coordinate)) {
    require_shape(direction.shape() == function.shape(), "derivative()",
                  "a direction shaped like the coordinate", direction);
    std::vector<Integral> integrals = form.with_vanished();
    for (Integral& integral : integrals) integral.shape_directions.push_back(direction);
    return Form{std::move(integrals), arguments};
  }
  const auto differentiated = [&](const Expr& e) { return derivative(e, {{function, direction}}); };
  std::vector<Integral> integrals = map_integrands(form, differentiated);
  // A shape derivative is linear in each of its directions, which may vary too.
  for (const Integral& integral : form.integrals()) {
    for (std::size_t k = 0; k < integral.shape_directions.size(); ++k) {
      const Expr varied = differentiated(integral.shape_directions[k]);
      if (!varied.value().is_zero()) integrals.emplace_back(integral).shape_directions[k] = varied;
    }
  }
  return Form{std::move(integrals), arguments};
}

Form derivative(const Form& form, const Coefficient& function) {
  return derivative(form, function, Argument{function.space(), form.rank()});
}

Form replace(const Form& form, const Replacements& replacements) {
  const auto replaced = [&](const Expr& e) { return replace(e, replacements); };
  std::vector<Integral> integrals = map_integrands(form, replaced);
  for (Integral& integral : integrals) {
    std::ranges::transform(integral.shape_directions, integral.shape_directions.begin(), replaced);
  }
  std::vector<Argument> arguments;
  for (const Argument& argument : form.arguments()) {
    arguments = with_those_in(arguments, replaced(argument));
  }
  return Form{std::move(integrals), arguments};
}

Form action(const Form& form, const Expr& function) {
  if (form.rank() == 0) throw InputError("action(): the form has no argument");
  return replace(form, {{form.arguments().back(), function}});
}

Form adjoint(const Form& form) {
  if (form.rank() != 2) throw InputError("adjoint(): the form is not bilinear");
  const Argument &v = form.arguments()[0], &u = form.arguments()[1];
  const Form swapped =
      replace(form, {{v, trial_function(v.space())}, {u, test_function(u.space())}});
  return Form{map_integrands(swapped, [](const Expr& e) { return conj(e); }), swapped.arguments()};
}

Form transpose(const Form& form) {
  if (form.rank() != 2) throw InputError("transpose(): the form is not bilinear");
  const Argument &v = form.arguments()[0], &u = form.arguments()[1];
  return replace(form, {{v, conj(trial_function(v.space()))}, {u, conj(test_function(u.space()))}});
}

Form lhs(const Form& form) {
  const Argument* u = trial_function_of(form);
  if (u == nullptr) throw InputError("lhs(): the form has no trial function");
  // The part that is linear in u is the derivative along u.
  const Coefficient w{u->space()};
  return replace(derivative(replace(form, {{*u, w}}), w, *u), {{w, *u}});
}

Form rhs(const Form& form) {
  const Argument* u = trial_function_of(form);
  return -(u == nullptr ? form : replace(form, {{*u, zero(u->shape())}}));
}

}  // namespace gemcut::forms
