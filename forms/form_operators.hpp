// Forms made from forms.
#pragma once

#include <gemcut/forms/calculus.hpp>
#include <gemcut/forms/form.hpp>

namespace gemcut::forms {

/// The Gateaux derivative with respect to a coefficient, a part of one, or a mesh's coordinate.
Form derivative(const Form& form, const Expr& function, const Expr& direction);

/// Along a new argument in the coefficient's space: the residual of an energy, or the Jacobian of a
/// residual.
Form derivative(const Form& form, const Coefficient& function);

Form replace(const Form& form, const Replacements& replacements);

/// With `function` in place of the last argument.
Form action(const Form& form, const Expr& function);

/// The conjugate transpose of a bilinear form.
Form adjoint(const Form& form);
/// The form whose matrix is the transpose, with nothing conjugated.
Form transpose(const Form& form);

/// Given `a(u, v) - L(v)`, these are a and L.
Form lhs(const Form& form);
Form rhs(const Form& form);

}  // namespace gemcut::forms
