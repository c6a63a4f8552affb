"""The optimiser: how its costs grow, what it keeps within limits, and that it keeps the values."""

import math

import numpy as np
import pytest
import ufl
from compare import assert_like_ffcx, evaluate
from compilers import gemcut_source
from models import (
    Domain,
    action,
    elasticity,
    element,
    interior_penalty,
    jacobian,
    maxwell,
    neo_hookean,
    nitsche,
    poisson,
)
from ufl import div, grad, inner

from gemcut.ufcx import Writer

HEX, QUAD, PRISM = "hexahedron", "quadrilateral", "prism"


def operations(form):
    """Of scalar code, so that the filling of vector lanes plays no part."""
    texts = {}
    Writer("case", {"arch": "iso"}, observer=texts.__setitem__).add_form("a", form)
    return float(texts["cost"].split()[0])


def grad_div(d, degree):
    u, v = d.arguments(element("RT", d.cell, degree))
    return (inner(div(u), div(v)) + inner(u, v)) * d.dx


def at_degree(model, cell, degree):
    return model(Domain(cell, quadrature=2 * degree + 1), degree)


@pytest.mark.parametrize(
    "model", [poisson, *(pytest.param(m, marks=pytest.mark.slow) for m in (maxwell, grad_div))]
)
@pytest.mark.parametrize(("wrap", "exponent"), [(action, 4), (lambda form: form, 7)])
def test_cost_on_hexahedra_grows_as_sum_factorisation_allows(model, wrap, exponent):
    low, high = (operations(wrap(at_degree(model, HEX, degree))) for degree in (5, 8))
    assert math.log(high / low) / math.log(8 / 5) <= exponent


def test_sums_are_factorised_on_prisms():
    dofs, points, directions = 28 * 7, 37 * 7, 3  # At degree 6.
    form = at_degree(poisson, PRISM, 6)
    assert 4 * operations(form) < directions * points * dofs**2
    assert 3 * operations(action(form)) < 2 * directions * points * dofs


def test_sums_are_factorised_on_facets():
    dofs, points = 7**3, 7**2
    form = at_degree(nitsche, HEX, 6)
    assert 3 * operations(form) < 2 * points * dofs**2
    assert 4 * operations(action(form)) < 2 * 4 * points * dofs


def collocated(cell, degree, scalar):
    d = Domain(cell, scalar)
    u, v = d.arguments(d.scalar(degree))
    rule = {"quadrature_rule": "GLL", "quadrature_degree": 2 * degree - 1}
    return (inner(grad(u), grad(v)) + inner(u, v)) * ufl.dx(metadata=rule)


def test_collocated_points_need_no_interpolation():
    gauss = action(at_degree(poisson, HEX, 6))
    assert operations(action(collocated(HEX, 6, "TP"))) < 0.75 * operations(gauss)


FACTORISED = {
    "Nédélec action": lambda: action(at_degree(maxwell, HEX, 3)),
    "Raviart-Thomas action": lambda: action(at_degree(grad_div, HEX, 3)),
    "Nédélec on quadrilaterals": lambda: at_degree(maxwell, QUAD, 8),
    "prism": lambda: at_degree(poisson, PRISM, 4),
    "prism action": lambda: action(at_degree(poisson, PRISM, 4)),
    "exterior facet": lambda: at_degree(nitsche, HEX, 4),
    "interior facet action": lambda: action(at_degree(interior_penalty, HEX, 3)),
    "collocated": lambda: collocated(HEX, 3, "Lagrange"),
    "collocated action": lambda: action(collocated(HEX, 3, "Lagrange")),
    "collocated in order": lambda: action(collocated(HEX, 3, "TP")),
    "tiled points": lambda: jacobian(neo_hookean(Domain("tetrahedron", quadrature=18), 2)),
}
LARGE = {
    "Nédélec matrix": lambda: maxwell(Domain(HEX, quadrature=13), 3),
    "Raviart-Thomas matrix": lambda: grad_div(Domain(HEX, quadrature=13), 3),
    "interior facet": lambda: at_degree(interior_penalty, HEX, 4),
    "vector in order": lambda: elasticity(Domain(HEX, "TP", quadrature=7), 3),
    "tiled axes": lambda: jacobian(neo_hookean(Domain(HEX, quadrature=34), 2)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FACTORISED | LARGE)
def test_an_optimised_kernel_agrees_with_ffcx(name):
    assert_like_ffcx({name: (FACTORISED | LARGE)[name]()}, amplitude=0.02)


def test_a_factorised_facet_kernel_of_a_prism_obeys_the_divergence_theorem():
    d = Domain(PRISM, quadrature=11)
    f, v = d.field(d.scalar(4)), ufl.TestFunction(d.space(d.scalar(4)))
    w = [np.random.default_rng(0).uniform(-1, 1, f.ufl_element().dim)]
    flux = ufl.as_vector([1, 2, 3]) * f * v
    boundary = evaluate(inner(flux, ufl.FacetNormal(d.mesh)) * d.ds, w, entities=range(5))
    np.testing.assert_allclose(boundary, evaluate(div(flux) * d.dx, w), atol=1e-13)


@pytest.mark.parametrize("arch", ["avx512", "avx2", "sse2"])
@pytest.mark.parametrize(
    "build",
    [lambda: poisson(Domain(HEX), 8), LARGE["tiled axes"]],
    ids=["Q8 Laplace", "Q2 Jacobian at 5832 points"],
)
def test_a_huge_kernel_is_short_and_allocates_nothing(build, arch):
    source = gemcut_source([build()], arch=arch)
    assert len(source) < 1_000_000
    assert "alloc" not in source


def test_the_q8_laplacian_integrates_a_polynomial():
    form = poisson(Domain(HEX), 8)
    x, y, z = form.arguments()[0].ufl_element().basix_element.points.T
    u = x**8 + y * z
    matrix = evaluate(form).reshape(len(u), len(u))
    assert u @ matrix @ u == pytest.approx(64 / 15 + 2 / 3, rel=1e-11)


@pytest.mark.parametrize("cell", ["triangle", QUAD])
@pytest.mark.parametrize("rank", [3, 4])
def test_arguments_in_one_space_keep_their_own_loops(cell, rank):
    d = Domain(cell)
    v, *others = (ufl.Argument(d.space(d.scalar(1)), number) for number in range(rank))
    assert_like_ffcx({"product": math.prod(others, start=v.dx(0)) * d.dx})


def test_an_argument_may_cancel_in_a_branch():
    d = Domain("triangle")
    (u, v), f = d.arguments(d.scalar(2)), d.field(d.scalar(1))
    cancelled = ufl.conditional(ufl.lt(f, 0), (u + u) - 2 * u, 0) * v
    assert_like_ffcx({"sum": cancelled * d.dx + ufl.conditional(ufl.gt(f, 0), v, 0) * u * d.dx})


def test_rounding_to_single_precision_does_not_count_as_rank():
    d = Domain("tetrahedron")
    u, v = d.arguments(d.scalar(2))
    form = ufl.exp(d.field(d.scalar(2))) * inner(grad(u), grad(v)) * d.dx
    single, double = (gemcut_source([form], scalar_type=t) for t in ("float32", "float64"))
    assert len(single) < 1.5 * len(double)
