"""Many forms against FFCx: their descriptors, and their tensors on random distorted cells."""

import pytest
import sweep_elements as elements
import sweep_integrals as integrals
import sweep_operators as operators
from compare import assert_like_ffcx
from models import CELLS

TRI, QUAD, TET, HEX = CELLS[1:5]
CURVED = [("interval", 2, 1), (TRI, 2, 2), (QUAD, 2, 2), (TET, 2, 3)]
MANIFOLDS = [("interval", 1, 2), ("interval", 2, 3), (TRI, 1, 3), (TRI, 2, 3), (QUAD, 1, 3)]

# Each is a function that makes forms, and its arguments.
GROUPS = [
    *((elements.families, cell) for cell in CELLS),
    *((elements.higher_degrees, cell) for cell in CELLS),
    *((elements.mapped, *mesh) for mesh in CURVED + MANIFOLDS),
    *((elements.composed, cell) for cell in (TRI, QUAD, TET)),
    *((elements.at_quadrature_points, cell) for cell in (TRI, HEX)),
    *((elements.tensor_product, cell) for cell in (QUAD, HEX)),
    *((integrals.integral_types, cell) for cell in CELLS),
    *((integrals.integral_types, *mesh) for mesh in CURVED + MANIFOLDS),
    *((integrals.restrictions, cell) for cell in integrals.FACETS),
    (integrals.subdomains,),
    *((integrals.rules, cell) for cell in CELLS[:5]),
    *((integrals.submeshes, cell) for cell in integrals.FACETS),
    *((integrals.quantities, cell) for cell in CELLS[:5]),
    *((integrals.quantities, *mesh) for mesh in [(TRI, 2, 2), ("interval", 1, 2), (TRI, 1, 3)]),
    *((integrals.expressions, cell) for cell in CELLS[:6]),
    (integrals.expressions, TRI, 2, 3),
    (operators.algebra, TRI),
    (operators.algebra, TET, 2),
    (operators.functions,),
    (operators.real_functions,),
    (operators.conditionals,),
    *((operators.calculus, *mesh) for mesh in [(TRI,), (QUAD,), (TET,), (TRI, 2)]),
    (operators.derivatives,),
    *((operators.shape_derivatives, *m) for m in [(TRI,), (QUAD,), (TET,), (TRI, 2), (TRI, 1, 3)]),
]
REAL_ONLY = (operators.real_functions, operators.derivatives, operators.shape_derivatives)


def sweep():
    """Each group in float64, and in one other type in turn. The quick ones are straight, in 2-D."""
    others = ("complex128", "float32", "complex64")
    for k, (make, *arguments) in enumerate(GROUPS):
        quick = not {TET, HEX} & set(arguments) and tuple(arguments) not in CURVED + MANIFOLDS
        yield make, arguments, "float64", quick
        yield make, arguments, "float32" if make in REAL_ONLY else others[k % 3], False
    yield operators.complex_parts, [], "complex128", True
    yield operators.complex_parts, [], "complex64", False


@pytest.mark.parametrize(
    ("make", "arguments", "scalar_type"),
    [
        pytest.param(
            make,
            arguments,
            scalar_type,
            id="-".join(map(str, [make.__name__, *arguments, scalar_type])),
            marks=[] if quick else pytest.mark.slow,
        )
        for make, arguments, scalar_type, quick in sweep()
    ],
)
def test_forms_agree_with_ffcx(make, arguments, scalar_type):
    assert_like_ffcx(make(*arguments), scalar_type)


@pytest.mark.parametrize("cell", [TRI, QUAD, TET])
def test_diagonals_agree_with_ffcx(cell, scalar_type):
    assert_like_ffcx(integrals.diagonals(cell), scalar_type, part="diagonal")
