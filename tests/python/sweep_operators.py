"""Forms over UFL's operators on expressions and on forms."""

import numpy as np
import ufl
from basix.ufl import element
from models import Domain
from ufl import conditional, derivative, div, dot, exp, grad, inner, real, sin, variable

UNARY = ("sqrt", "exp", "ln", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")


def total(value):
    """A scalar that tells the entries of a tensor apart."""
    return sum(k**0.5 * value[i] for k, i in enumerate(np.ndindex(value.ufl_shape), 1))


def with_derivatives(d, w, values, count=1):
    """For each value its integral, and the derivatives of that with respect to `w`."""
    cases, (u, v) = {}, d.arguments(w.ufl_element())
    for name, value in values.items():
        cases[name] = form = total(value) * d.dx
        for direction in (ufl.conj(v), u)[:count]:
            name += "'"
            cases[name] = form = derivative(form, w, direction)
    return cases


def algebra(cell, quadrature=None):
    d = Domain(cell, quadrature=quadrature)
    w, c = d.field(d.vector(1)), ufl.Constant(d.mesh, (d.dim, d.dim))
    a, b, identity = w + d.x, ufl.as_vector([sin(x) for x in d.x]), ufl.Identity(d.dim)
    A, B = 4 * identity + grad(w) + ufl.outer(b, w) / 4, c * w[0]
    i, j, k, l = ufl.indices(4)
    names = ("transpose", "tr", "sym", "skew", "dev", "det", "inv", "cofac", "diag", "diag_vector")
    values = {name: getattr(ufl, name)(A) for name in names} | {
        "inner": inner(A, B),
        "dot": dot(a, A) + dot(A, b) + A * B * a,
        "outer": ufl.outer(a, A),
        "cross": ufl.cross(a, b) if d.dim == 3 else ufl.perp(a),
        "diagonal matrix": ufl.diag(a),
        "elementwise": ufl.elem_div(ufl.elem_mult(A, B), c) + ufl.elem_op(sin, B),
        "slices": A[0, :] + A[:, 1] + ufl.outer(a, A)[..., 0, 1],
        "implicit sums": A[i, j] * B[j, k] * a[k] * b[i] + A[i, i],
        "as_tensor": ufl.as_tensor(A[i, k] * B[l, j], (j, i, k, l)),
        "reused index": ufl.as_vector(A[i, j] * a[j], i)[j] * a[j] * (a[i] * a[i]),
        "list with a free index": ufl.as_vector([a[i], 2 * b[i]]) * a[i],
        "delta": identity[i, j] * A[i, j],
        "levi-civita": ufl.PermutationSymbol(d.dim)[(0,) * (d.dim - 2) + (0, 1)] * a[0],
        "unit vectors": dot(ufl.unit_vector(1, d.dim), a) * ufl.unit_matrix(0, 1, d.dim),
        "four rows": ufl.det(ufl.Identity(4) + ufl.outer(*[ufl.as_vector([*a, *b][:4])] * 2)),
    }
    cases = with_derivatives(d, w, values, 0)
    along = d.field(d.vector(1))
    return cases | {f"{name}'": derivative(cases[name], w, along) for name in ("det", "cofac")}


def functions():
    d = Domain("triangle")
    w, (c,) = d.field(d.scalar(1)), d.constants(1)
    y = 0.5 + w
    values = {name: getattr(ufl, name)(y) for name in UNARY} | {
        "cube": y**3,
        "real square": y**2.0,
        "reciprocal": y**-2,
        "fractional": y**1.5,
        "quotient": sin(d.x[0]) * w / (1 + y * y),
        "of a constant": ufl.sqrt(c) * w**2 * sin(d.x[0]),
    }
    return with_derivatives(d, w, values, 2)


def real_functions():
    """Those that UFL cannot take through a complex form."""
    d = Domain("triangle")
    w = d.field(d.scalar(1))
    y = 1 + w
    values = {
        "constant exponent": y ** d.constants(1)[0],
        "constant base": 2**y,
        "self power": y**y,
        "erf": ufl.erf(y),
        "atan2": ufl.atan2(y, d.x[0]) + ufl.atan2(d.x[1], y),
        "abs": abs(w) ** 3,
        "sign": ufl.sign(w) * sin(w),
        "min": ufl.min_value(sin(w), d.x[0] * w),
        "max": ufl.max_value(w * w, 0.01) * exp(w),
        **{f"bessel J{n}": ufl.bessel_J(n, y) for n in (-1, 0, 1, 3)},
        **{f"bessel Y{n}": ufl.bessel_Y(n, y) for n in (0, 2)},
    }
    return with_derivatives(d, w, values, 2)


def conditionals():
    d = Domain("triangle")
    w = d.field(d.scalar(2))
    r, (x, y) = real(w), d.x
    conditions = {name: getattr(ufl, name)(r, x / 8) for name in ("lt", "le", "gt", "ge")} | {
        "eq": ufl.eq(ufl.sign(r), 1),
        "ne": ufl.ne(ufl.sign(r), 1),
        "and": ufl.And(r > 0, x < y),
        "or": ufl.Or(r > 0, ufl.Not(x < y)),
    }
    values = {name: conditional(c, w * w, sin(w)) for name, c in conditions.items()} | {
        "nested": conditional(r > 0, conditional(x > 0, w, 2), w**3),
        "of vectors": conditional(r > 0, grad(w), w * d.x),
        "indicator": conditional(r > 0, 1, 0) * w,
    }
    return with_derivatives(d, w, values)


def complex_parts():
    d = Domain("triangle")
    (u, v), w, z, (c,) = (
        d.arguments(d.scalar(1)),
        d.field(d.scalar(1)),
        d.field(d.vector(1)),
        d.constants(1),
    )
    values = {
        "parts": real(w * c) + 2 * ufl.imag(w) + ufl.conj(w) * w,
        "modulus": abs(w + c),
        "literal": (1 + 2j) * w + 3j,
        "inner": inner(z, grad(w)),
        "dot": dot(z, grad(w)),
        "outer": total(ufl.outer(z, grad(w))),
        "root of a negative": ufl.sqrt(w - 2),
        "complex exponent": (2 + w) ** (1 + 1j),
        "plane wave": exp(1j * c * d.x[0]),
        "compared": conditional(abs(w) > ufl.imag(c), w, 1j),
        "gradient of parts": total(grad(real(w) * ufl.conj(w) + ufl.imag(w))),
    }
    a = (inner(grad(u), c * grad(v)) + 1j * w * u.dx(0) * ufl.conj(v)) * d.dx
    cases = {name: inner(value, v) * d.dx for name, value in values.items()}
    residual = inner(ufl.conj(c) * w**3, v) * d.dx
    return cases | {"matrix": a, "adjoint": ufl.adjoint(a), "jacobian": derivative(residual, w)}


def calculus(cell, geometry=1):
    d = Domain(cell, geometry=geometry, quadrature=None if geometry == 1 else 3)
    w, z, (i, j) = d.field(d.scalar(3)), d.field(d.vector(2)), ufl.indices(2)
    values = {
        "grad": grad(sin(w) * z),
        "nabla_grad": ufl.nabla_grad(z),
        "div": div(ufl.outer(z, d.x)),
        "nabla_div": ufl.nabla_div(ufl.outer(z, d.x)),
        "curl": ufl.curl(w * z),
        "dx": z[i].dx(j) * z[j].dx(i) + w.dx(0, 1),
        "hessian": grad(grad(w)),
        "laplacian of a function": div(grad(exp(d.x[0] * d.x[1]))),
        "diff by the coordinate": ufl.diff(sin(d.x[0]) * w, d.x),
        "of a conditional": grad(conditional(real(w) > 0, w * w, d.x[0])),
        "of a constant field": grad(d.field(element("DG", cell, 0)) * w),
        "of a quotient": grad(w / (2 + z[0])),
    }
    if d.dim == 2:
        values["curl of a scalar"] = ufl.curl(w)
        values["third"] = grad(grad(grad(w)))
    if cell == "triangle" and geometry == 1:
        values["fourth"] = div(grad(div(grad(w * w))))
        values["past the degree"] = w + total(grad(grad(grad(z))))
    u, v = d.arguments(d.scalar(2))
    cases = with_derivatives(d, w, values, 0)
    return cases | {"biharmonic": inner(div(grad(u)), div(grad(v))) * d.dx}


def derivatives():
    d = Domain("triangle")
    w, f, z = d.field(d.scalar(2)), d.field(d.scalar(1)), d.field(d.vector(1))
    both = d.field(d.vector(1), d.scalar(1))
    (u, v), (a, p), (b, q) = (
        d.arguments(d.scalar(2)),
        ufl.split(both),
        ufl.split(d.arguments(d.vector(1), d.scalar(1))[1]),
    )
    energy = (exp(w) * f + dot(grad(w), grad(w)) ** 2 + sin(z[0] * z[1])) * d.dx
    coupled = (sin(p) * div(a) + dot(a, a) * p) * d.dx
    F, s = variable(ufl.Identity(2) + grad(z) / 4), variable(w * f)
    t = variable(sin(s))
    psi = ufl.tr(F.T * F) + ufl.ln(ufl.det(F)) ** 2
    dz, tz = d.arguments(d.vector(1))
    stress = inner(ufl.diff(psi, F), grad(tz)) * d.dx
    plain = ufl.Coefficient(w.ufl_function_space())
    equation = inner(f * (u - w), v) * d.dx + inner(grad(u), grad(v)) * d.dx - inner(f, v) * d.ds
    advection = inner(dot(z, grad(u)), v) * d.dx
    return {
        "first": derivative(energy, w),
        "second": derivative(derivative(energy, w), w),
        "three arguments": derivative(derivative(derivative(energy, w), f), w),
        "mixed second": derivative(derivative(energy, w), f),
        "along a coefficient": derivative(energy, w, f),
        "third": derivative(derivative(derivative(energy, w, plain), w), w),
        "of a component": derivative(energy, z[1], v),
        "of a tuple": derivative(energy, (z, f), ufl.TestFunction(both.ufl_function_space())),
        "of a list": derivative(energy, [z, f], [b, q]),
        "of a mixed function": derivative(derivative(coupled, both), both),
        "of a scalar part": derivative(coupled, p, v),
        "of a vector part": derivative(coupled, a, tz),
        "given slopes": derivative(f * w * d.dx, w, v, {f: sin(w)}),
        "given vector slopes": derivative(dot(z, z) * w * d.dx, w, v, {z: d.x}),
        "diff": stress,
        "derivative of diff": derivative(stress, z, dz),
        "diff twice": total(ufl.diff(ufl.diff(psi, F), F)) * d.dx,
        "diff of nested variables": (ufl.diff(t * s, s) + ufl.diff(t**2 * s, t)) * d.dx,
        "diff ignores its twin": ufl.diff(s**2 * (w * f), s) * d.dx,
        "diff by a coefficient": ufl.diff(sin(w) * f, w) * d.dx,
        "gradient of a variable": total(grad(s * t)) * d.dx,
        "action": ufl.action(advection, w),
        "adjoint": ufl.adjoint(advection),
        "energy norm": ufl.energy_norm(advection, w),
        "lhs": ufl.lhs(equation),
        "rhs": ufl.rhs(equation),
        "replace": ufl.replace(energy, {w: f * f, z: d.x}),
        "block": ufl.extract_blocks(derivative(derivative(coupled, both), both), 0, 1),
        "scaled": 2 * advection - d.constants(1)[0] * advection,
    }


def shape_derivatives(cell, geometry=1, gdim=None):
    d = Domain(cell, geometry=geometry, gdim=gdim)
    (dy, dx), w = d.arguments(d.vector(geometry)), d.field(d.scalar(2))
    motion, u = d.field(d.vector(geometry)), d.arguments(d.scalar(2))[0]
    forms = {
        "volume": 1 * d.dx,
        "of the coordinate": sin(d.x[0]) * w * d.dx,
        "of a gradient": dot(grad(w), grad(w)) * d.dx(degree=2),
        "of a normal": dot(d.x, d.n) * w * d.ds(degree=2),
    }
    cases = {name: derivative(form, d.x, dx) for name, form in forms.items()}
    cases["along a field"] = derivative(forms["of the coordinate"], d.x, motion)
    cases["second"] = derivative(cases["of the coordinate"], d.x, dy)
    cases["then by a coefficient"] = derivative(cases["of a gradient"], w, u)
    cases["plus a plain integral"] = cases["volume"] + dot(motion, dx) * d.dx
    return cases
