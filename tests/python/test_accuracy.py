"""Awkward cells, against an evaluation in long double precision."""

import basix
import numpy as np
import pytest
import ufl
from compilers import with_gemcut
from descriptors import call
from models import Domain
from ufl import grad, inner

LONG = np.longdouble
PLACES = {
    "plain": lambda x: x,
    "tiny": lambda x: x * 1e-90,
    "huge": lambda x: x * 1e90,
    "far": lambda x: x + 1e9,
    "stretched": lambda x: x * [1e6, 1, 1e-6],
}
SPACES = [("tetrahedron", 1, 1), ("tetrahedron", 1, 3), ("tetrahedron", 2, 2), ("hexahedron", 1, 3)]


def gradients(element, points):
    """By direction, point and DoF. Those of one point sum to zero, as exact ones do."""
    table = element.basix_element.tabulate(1, points)[1:, :, :, 0].astype(LONG)
    table[:, :, 0] = -table[:, :, 1:].sum(axis=2)
    return table


def stiffness(geometry, element, nodes, degree):
    points, weights = basix.make_quadrature(element.cell_type, degree)
    columns = np.einsum("rqk,kx->rqx", gradients(geometry, points), (nodes - nodes[0]).astype(LONG))
    cofactors = np.cross(np.roll(columns, -1, axis=0), np.roll(columns, -2, axis=0))
    determinant = (columns[0] * cofactors[0]).sum(axis=1)
    physical = np.einsum(
        "rqx,rqi->qxi", cofactors / determinant[:, None], gradients(element, points)
    )
    return np.einsum("q,qxi,qxj->ij", weights * abs(determinant), physical, physical)


@pytest.mark.parametrize(("cell", "geometry", "degree"), SPACES)
def test_an_awkward_cell_loses_only_round_off(cell, geometry, degree):
    d = Domain(cell, geometry=geometry, quadrature=2 * degree + 1)
    u, v = d.arguments(d.scalar(degree))
    form = inner(grad(u), grad(v)) * d.dx
    applied = ufl.action(form, d.field(d.scalar(degree)))
    matrix, vector = (f.table()[0][1] for f in with_gemcut([form, applied], "-O2 -march=native"))
    rng = np.random.default_rng(0)
    reference = d.scalar(geometry).basix_element.points
    distorted = reference + rng.uniform(-0.04, 0.04, reference.shape)
    w = rng.uniform(-1, 1, d.scalar(degree).dim)
    for name, place in PLACES.items():
        nodes = place(distorted)
        expected = stiffness(d.scalar(geometry), d.scalar(degree), nodes, 2 * degree + 1)
        for kernel, exact in ((matrix, expected.ravel()), (vector, expected @ w)):
            found = call(kernel, "float64", exact.size, w, [], nodes)
            assert abs(found - exact).max() < 1e-13 * abs(exact).max(), name
