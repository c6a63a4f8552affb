"""What DOLFINx expects of a kernel and its descriptor beyond what ufcx.h says.

Every call in these tests also checks that the kernel adds to an unaligned tensor, reads only the
enabled coefficients, and stays inside its arrays.
"""

import basix
import numpy as np
import pytest
import ufl
from basix.ufl import blocked_element, element, quadrature_element, real_element
from compare import evaluate
from compilers import gemcut_source, with_gemcut
from descriptors import call
from models import Domain, mixed
from numpy.testing import assert_allclose
from ufl import avg, derivative, grad, inner, jump

import gemcut

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
TWO_TRIANGLES = {"nodes": [(0, 0), (1, 0), (0, 1), (0, 0), (1, 0), (0, -1)], "entities": (2, 2)}


def describe(item, **options):
    return with_gemcut([item], **options)[0]


def test_a_kernel_adds_and_on_cells_needs_no_entity(scalar_type):
    ((_, integral),) = describe(1 * Domain("triangle").dx, scalar_type=scalar_type).table()
    assert call(integral, scalar_type, 1, [], [], TRIANGLE, start=7) == 0.5


def test_rows_are_test_functions():
    d = Domain("interval")
    u, v = d.arguments(d.scalar(1))
    assert_allclose(evaluate(u.dx(0) * v * d.dx).reshape(2, 2), [[-0.5, 0.5]] * 2)


def test_on_interior_facets_the_plus_side_comes_first():
    d = Domain("triangle")
    (u, v), f, g = d.arguments(element("DG", d.cell, 0)), *(d.field(d.scalar(1)) for _ in "fg")
    w = [[1] * 3 + [2] * 3, [3] * 3 + [5] * 3]
    form = f("-") * g("+") * u("-") * v("+") * d.dS
    assert_allclose(evaluate(form, w, **TWO_TRIANGLES), [0, 6, 0, 0])


def test_dofs_of_composed_elements():
    d = Domain("triangle")

    def dofs(e, index):
        return np.flatnonzero(evaluate(d.arguments(e)[1][index] * d.dx)).tolist()

    assert dofs(d.vector(1), 1) == [1, 3, 5]
    assert dofs(mixed([d.vector(1), d.scalar(1)]), 2) == [6, 7, 8]
    w = d.field(blocked_element(element("DG", d.cell, 0), (3, 3), symmetry=True))
    values = describe((w, [[0.1, 0.1]]))
    assert call(values, "float64", 9, range(6), [], TRIANGLE).tolist() == [
        0,
        1,
        3,
        1,
        2,
        4,
        3,
        4,
        5,
    ]


def test_a_kernel_applies_no_dof_transformation():
    d = Domain("triangle")
    e, points = element("N1curl", d.cell, 2), np.array([[0.1, 0.2], [0.3, 0.5]])
    found = call(describe((d.arguments(e)[0], points)), "float64", 32, [], [], TRIANGLE)
    table = e.basix_element.tabulate(0, points)[0]
    assert_allclose(found.reshape(2, 2, 8), table.transpose(0, 2, 1), atol=1e-14)


def test_w_has_room_for_coefficients_that_an_integral_does_not_read():
    d = Domain("triangle")
    gone, f, g, h = (d.field(d.scalar(1)) for _ in range(4))
    form = derivative((gone + f * h) * d.dx + g * h * d.ds, h)
    descriptor = describe(form)
    assert descriptor.description()["positions"] == [1, 2]
    assert [i.enabled_coefficients[:2] for _, i in descriptor.table()] == [[1, 0], [0, 1]]


def test_constants_are_never_dropped():
    d = Domain("triangle")
    w, gone, kept = d.field(d.scalar(1)), ufl.Constant(d.mesh, (2, 3)), ufl.Constant(d.mesh)
    form = derivative((gone[0, 0] + kept * w) * d.dx, w)
    assert describe(form).description()["constant shapes"] == [[2, 3], []]
    assert_allclose(evaluate(form, [np.zeros(3)], [9] * 6 + [6]), 1)


def test_the_table_has_one_kernel_for_each_type_id_and_shape_in_order():
    d = Domain("prism")
    x = d.x[0]
    form = x * d.dr + x * d.ds(degree=1) + x * x * d.ds + x * d.dP(2) + x * d.dx((5, 1)) + x * d.dx
    descriptor = describe(form)
    assert descriptor.form_integral_offsets[:6] == [0, 3, 5, 5, 6, 7]
    shapes = ["prism", "prism", "prism", "triangle", "quadrilateral", "point", "interval"]
    assert [key[1:] for key, _ in descriptor.table()] == [
        (number, basix.CellType[shape])
        for number, shape in zip([-1, 1, 5, -1, -1, 2, -1], shapes, strict=True)
    ]


def test_a_numbered_kernel_leaves_out_what_is_integrated_everywhere():
    d = Domain("triangle")
    table = describe(2 * d.dx + 6 * d.dx(1)).table()
    assert [call(i, "float64", 1, [], [], TRIANGLE) for _, i in table] == [1, 3]


def test_a_derivative_that_vanishes_keeps_its_rank():
    d = Domain("triangle")
    f, g = d.field(d.scalar(1)), d.field(d.scalar(2))
    descriptor = describe(derivative(derivative(f * g * d.dx, f), f))
    assert (descriptor.rank, descriptor.table()) == (2, [])
    assert descriptor.description()["hashes"] == [f.ufl_element().basix_hash()] * 2


def test_permutations_are_asked_for_where_two_meshes_or_two_cells_meet():
    d, edges = Domain("triangle"), Domain("interval", gdim=2)
    w, g = d.field(d.scalar(1)), edges.field(edges.scalar(1))
    forms = w * d.dx, w * d.ds, w("+") * d.dS, jump(w) * avg(w) * d.dS, g * w * d.ds
    assert [form.needs_permutations() for form in with_gemcut(forms)] == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("cell", "facet", "images"),
    [
        ("triangle", 2, [[0.1], [0.9]]),
        ("tetrahedron", 3, [[0.1, 0.2], [0.2, 0.1], [0.2, 0.7], [0.7, 0.2], [0.7, 0.1]]),
        ("hexahedron", 0, [[0.1, 0.2], [0.2, 0.1], [0.2, 0.9], [0.9, 0.2], [0.9, 0.8]]),
    ],
)
def test_a_permutation_rotates_and_then_reflects(cell, facet, images):
    d = Domain(cell)
    position = describe((d.x, images[:1]))
    nodes = np.pad(basix.geometry(basix.CellType[cell]), [(0, 0), (0, 3 - d.dim)])
    for code, image in enumerate(images):
        found = call(position, "float64", d.dim, [], [], nodes, [facet], [code])
        assert_allclose(found, [*image, 0], atol=1e-15)


def test_a_permutation_moves_only_the_points_of_the_parent():
    d, edges = Domain("triangle"), Domain("interval", gdim=2)
    form = edges.field(edges.scalar(1)) * d.x[0] * d.ds
    found = [evaluate(form, [(0, 1)], entities=[2], permutations=[code]) for code in (0, 1)]
    assert_allclose(found, [1 / 3, 1 / 6])


def test_an_expression_counts_its_rank_and_keeps_the_places_of_constants():
    d = Domain("triangle")
    w, (gone, kept) = d.field(d.scalar(1)), d.constants(2)
    values = describe((grad(ufl.as_vector([gone + kept * k * w for k in (1, 2, 3)])), [[0.1, 0.1]]))
    assert (values.num_components, values.description()["shape"]) == (2, [3, 2])
    assert call(values, "float64", 6, [0, 1, 0], [9, 2], TRIANGLE).tolist() == [2, 0, 4, 0, 6, 0]


def test_an_expression_that_folds_to_a_number_keeps_its_mesh():
    d = Domain("triangle")
    values = describe((ufl.div(d.x), [[0.1, 0.1], [0.2, 0.2]]))
    assert values.coordinate_element_hash == d.scalar(1).basix_hash()
    assert call(values, "float64", 2, [], [], TRIANGLE).tolist() == [2, 2]


def test_hashes_and_default_names():
    d = Domain("triangle", geometry=2)
    p1 = d.scalar(1)
    others = [mixed([p1, p1]), quadrature_element(d.cell, degree=2), real_element(d.cell)]
    fields = [d.field(e) for e in (p1, d.vector(1), *others)]
    found = describe(d.constants(1)[0] * sum(inner(f, f) for f in fields) * d.dx).description()
    assert found["hashes"] == [p1.basix_hash()] * 2 + [0] * 3
    assert found["coordinate hashes"] == {d.scalar(2).basix_hash()}
    assert found["coefficient names"] == [b"w0", b"w1", b"w2", b"w3", b"w4"]
    assert found["constant names"] == [b"c0"]


def test_a_real_element_is_one_everywhere():
    d = Domain("triangle")
    assert_allclose(evaluate(d.arguments(real_element(d.cell))[1] * d.dx), [0.5])


def test_a_macro_argument_is_integrated_exactly():
    d = Domain("interval")
    assert_allclose(evaluate(d.arguments(element("iso", d.cell, 1))[1] * d.dx), [0.25, 0.25, 0.5])


def refused_forms():
    d, line = Domain("triangle"), Domain("interval")
    (u, v), w = d.arguments(d.scalar(1)), d.field(element("DG", d.cell, 1))
    at_points = [d.field(quadrature_element(d.cell, degree=k)) for k in (2, 4)]
    return {
        "not linear in the trial function": u * u * v * d.dx,
        "not linear in the test function": ufl.sin(v) * d.dx,
        "see lhs": (u + w) * v * d.dx,
        "restrict it": w * d.dS,
        "is restricted": w("-") * d.dx,
        "FacetNormal is defined only on the facets": d.n[0] * d.dx,
        "quadrature element has no derivative": at_points[0].dx(0) * d.dx,
        "different rules": at_points[0] * at_points[1] * d.dx,
        "unknown quadrature rule 'simpson'": w * d.dx(degree=2, scheme="simpson"),
        "no such quadrature rule": w * d.dx(degree=2, scheme="GLL"),
        "past the limit": w * d.dx(degree=5000),
        "custom integrals": w * ufl.dc(domain=d.mesh),
        "intersection": w * ufl.Measure("ds", d.mesh, intersect_measures=(Domain(d.cell).dS,)),
        "facets of two shapes": (Domain("prism").x, [[0.1, 0.1]]),
        "wrong derivatives": line.field(element("iso", "interval", 1)).dx(0) * line.dx(degree=3),
        "different meshes": w * d.dx + 1 * Domain("triangle").dx,
    }


@pytest.mark.parametrize("message", refused_forms())
def test_what_cannot_be_compiled_is_refused_by_name(message):
    with pytest.raises(gemcut.Error, match=message):
        gemcut_source([refused_forms()[message]])


def test_a_complex_form_must_be_sesquilinear():
    d = Domain("triangle")
    u, v = d.arguments(d.scalar(1))
    with pytest.raises(gemcut.Error, match="must conjugate its test function"):
        gemcut_source([u * v * d.dx], scalar_type="complex128")
    with pytest.raises(gemcut.Error, match="must not conjugate its trial function"):
        gemcut_source([ufl.conj(u * v) * d.dx], scalar_type="complex128")
