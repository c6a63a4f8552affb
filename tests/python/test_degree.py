"""With no degree given, a form compiles to the very code that it does with UFL's estimate."""

import random

import pytest
import ufl
from basix.ufl import element
from compilers import gemcut_source
from models import CELLS, Domain
from ufl.algorithms import compute_form_data


def ufl_estimate(form):
    data = compute_form_data(form, do_apply_integral_scaling=True)
    ((integral,),) = (group.integrals for group in data.integral_data)
    return integral.metadata()["estimated_polynomial_degree"]


def has_the_estimate_of_ufl(form):
    (integral,) = form.integrals()
    given = integral.reconstruct(metadata={"quadrature_degree": ufl_estimate(form)})
    return gemcut_source([form]) == gemcut_source([ufl.Form([given])])


def random_integrand(d, w, rng, depth):
    """No field occurs twice but `w`, so that nothing cancels."""
    if depth == 0:
        leaves = [
            lambda: w,
            lambda: w.dx(0),
            lambda: d.x[1],
            lambda: d.field(d.scalar(2)),
            lambda: d.field(d.vector(1))[1],
            lambda: ufl.div(d.field(element("RT", d.cell, 2))),
            lambda: ufl.split(d.field(d.vector(2), d.scalar(1)))[1],
            lambda: ufl.Constant(d.mesh),
        ]
        return rng.choice(leaves)()
    a, b = (random_integrand(d, w, rng, rng.randrange(depth)) for _ in range(2))
    b = b + ufl.Constant(d.mesh)
    vector = ufl.as_vector([a, b])
    operations = [
        lambda: a + b,
        lambda: a * b,
        lambda: a / b,
        lambda: a ** rng.choice([2, 3, -1, 0.5, 2.0]) + b,
        lambda: rng.choice([ufl.exp, ufl.ln, ufl.sqrt, ufl.tan, ufl.tanh, ufl.acos, abs])(a) + b,
        lambda: ufl.conditional(a < b, a, b),
        lambda: ufl.max_value(a, b),
        lambda: (a * b * d.x[0]).dx(1) + b,
        lambda: ufl.dot(vector, d.x),
        lambda: ufl.dot(ufl.perp(vector), d.x),
        lambda: (2 * vector)[0] + ufl.Constant(d.mesh),
        lambda: ufl.det(ufl.as_matrix([[a, 1], [d.x[0], b]])),
        lambda: ufl.inv(ufl.as_matrix([[a, 1], [d.x[0], b]]))[0, 1],
        lambda: ufl.sym(ufl.outer(vector, d.x))[0, 0],
        lambda: ufl.tr(ufl.dev(ufl.outer(vector, d.x)) * ufl.Constant(d.mesh, (2, 2))),
    ]
    return rng.choice(operations)()


@pytest.mark.parametrize("cell", ["triangle", "quadrilateral"])
def test_random_integrands_and_their_derivatives(cell):
    d, faults = Domain(cell), []
    w = d.field(d.scalar(1))
    for seed in range(60):
        form = w * random_integrand(d, w, random.Random(seed), 2) * d.dx
        for case in form, ufl.derivative(form, w, d.field(d.scalar(1))):
            if ufl_estimate(case) <= 30 and not has_the_estimate_of_ufl(case):
                faults.append(f"{seed}: {case}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("geometry", [1, 2])
def test_the_degree_of_each_measure(cell, geometry):
    for gdim in range(Domain(cell).dim, 4):
        d = Domain(cell, geometry=geometry, gdim=gdim)
        w = d.field(d.scalar(1))
        forms = [w * d.dx, w * d.ds, w * d.n[0] * d.ds] + [w * d.dr] * (cell in CELLS[1:5])
        for form in forms[: 1 if cell in ("prism", "pyramid") else None]:
            assert has_the_estimate_of_ufl(form), form
