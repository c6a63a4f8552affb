"""The suite's batched kernels on the device that $GEMCUT_TEST_TARGET names, against the host's."""

import numpy as np
import pytest
from cells import cell_of, entity_types, random_place
from compare import random_values
from descriptors import INTEGRAL_TYPES
from suite import CASES
from target import TARGET

from gemcut import _core
from gemcut.ufcx import core_options, named_form

COUNT = 37  # More than a warp, and a prime, so the last group is never full.
REAL_ONLY = ("neo_hookean", "holzapfel")  # They do not conjugate their test functions.

pytestmark = [pytest.mark.target, pytest.mark.skipif(TARGET == "host", reason="no device is named")]


def random_batch(form, kind, scalar_type):
    """The coordinates, the values of the functions, and the entities."""
    mesh, rng = form.ufl_domain(), np.random.default_rng(0)
    sides = 2 if kind == "interior_facet" else 1
    shape = entity_types(cell_of(mesh), kind)[1][0]
    places = [random_place(mesh, kind, shape, sides == 2, rng) for _ in range(COUNT)]
    nodes = np.array([x[:, : mesh.geometric_dimension].ravel() for x, _, _ in places])
    entities = [(e[k], p[k]) for _, e, p in places for k in range(sides) if kind != "cell"]
    items = [random_values(form, sides, scalar_type, (0.02, 0), rng) for _ in range(COUNT)]
    values = [np.array(rows) for rows in zip(*(w for w, _ in items), strict=True)]
    sizes = [np.prod(c.ufl_shape, dtype=int) for c in form.constants()]
    values += np.split(items[0][1], np.cumsum(sizes, dtype=int))[:-1]
    return nodes, values, entities


def tensors(form, kind, scalar_type, target):
    sides = 2 if kind == "interior_facet" else 1
    size = np.prod([sides * v.ufl_element().dim for v in form.arguments()], dtype=int)
    result = np.full((COUNT, size), np.nan, scalar_type)
    _core.tabulate_batch(
        named_form("a", form, {}),
        INTEGRAL_TYPES.index(kind),
        core_options({"scalar_type": scalar_type, "target": target}),
        result,
        *random_batch(form, kind, scalar_type),
    )
    return result


@pytest.mark.parametrize(
    ("name", "scalar_type"),
    [(name, "float64") for name in CASES]
    + [(name, "complex128") for name in CASES if not name.startswith(REAL_ONLY)],
)
def test_a_model_agrees_with_the_host(name, scalar_type):
    form = CASES[name]()
    for kind in sorted({integral.integral_type() for integral in form.integrals()}):
        found, expected = (tensors(form, kind, scalar_type, target) for target in (TARGET, "host"))
        scales = np.abs(expected).max(axis=1)
        assert (np.abs(found - expected).max(axis=1) < 1e-11 * scales).all(), kind
