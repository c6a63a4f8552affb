"""Forms that FFCx refuses or gets wrong, against closed forms."""

import math

import basix
import numpy as np
import pytest
import ufl
from basix.ufl import element
from cells import facet_corners, neighbour
from compare import evaluate
from models import CELLS, Domain, jacobian
from numpy.testing import assert_allclose
from ufl import cell_avg, conditional, dot, facet_avg, grad, inner, jump

import gemcut

MASS = (np.ones((3, 3)) + np.eye(3)) / 24  # Of linear functions on the reference triangle.
TRAPEZOID = [(0, 0), (2, 0), (0, 1), (1, 1)]
# A square pyramid's lower half: sides 2 below and 1 above, and height 1.
FRUSTUM = [(x * s, y * s, z) for s, z in ((2, 0), (1, 1)) for y in (0, 1) for x in (0, 1)]


def close(found, expected, scalar_type="float64"):
    tolerance = 1e-13 if np.finfo(scalar_type).bits == 64 else 1e-5
    assert_allclose(np.ravel(found), np.ravel(expected), rtol=10 * tolerance, atol=tolerance)


def facets_of(cell):
    return range(len(basix.topology(basix.CellType[cell])[-2]))


def test_one_integrand_takes_each_rule_that_it_is_under(scalar_type):
    d = Domain("triangle")
    w = d.field(d.scalar(1))
    form = w * w * d.dx(degree=1) + w * w * d.dx(degree=2)
    close(evaluate(form, [(0, 1, 0)], scalar_type=scalar_type), 1 / 18 + 1 / 12, scalar_type)


def test_reduced_integration_is_selective():
    d = Domain("quadrilateral")
    u, v = d.arguments(d.vector(1))
    shear, bulk = inner(grad(u), grad(v)) * d.dx(degree=3), ufl.div(u) * ufl.div(v) * d.dx(degree=1)
    apart = evaluate(shear, nodes=TRAPEZOID) + evaluate(bulk, nodes=TRAPEZOID)
    close(evaluate(shear + bulk, nodes=TRAPEZOID), apart)


@pytest.mark.parametrize("permutation", [0, 1])
def test_a_gradient_on_a_mesh_of_edges_follows_the_edge(permutation):
    d, edges = Domain("triangle"), Domain("interval", gdim=2)
    w = edges.field(edges.scalar(1))
    # The hypotenuse runs from (1, 0) to (0, 1), and w rises by 1 along it or against it.
    found = evaluate(grad(w)[1] * d.ds, [(0, 1)], permutations=[permutation])
    close(found, (-1) ** permutation * 0.5**0.5)


@pytest.mark.parametrize(("cell", "facet"), [("tetrahedron", "triangle"), ("prism", "triangle")])
@pytest.mark.parametrize("permutation", range(6))
def test_a_gradient_on_a_mesh_of_faces_is_tangential(cell, facet, permutation):
    d, faces = Domain(cell), Domain(facet, gdim=3)
    w, slope = faces.field(faces.scalar(1)), np.array([1.0, 2.0, 4.0])
    values = facet_corners(basix.CellType[cell], 0, permutation) @ slope
    exact = ufl.as_vector(slope) - dot(ufl.as_vector(slope), d.n) * d.n
    form = (1 + inner(grad(w) - exact, grad(w) - exact)) * d.ds
    close(evaluate(form, [values], permutations=[permutation]), evaluate(1 * d.ds))


def test_the_coordinate_of_a_mesh_of_facets_is_on_the_facet():
    d, edges = Domain("triangle"), Domain("interval", gdim=2)
    close(evaluate(edges.x[1] * d.ds, entities=[1]), 0.5)


def series(order, z, sign):
    """Bessel's J if `sign` is -1, and I if it is 1."""
    terms = (sign**k / math.factorial(k) / math.factorial(k + order) for k in range(30))
    return sum(term * (z / 2) ** (2 * k + order) for k, term in enumerate(terms))


def test_a_bessel_function_never_drops_an_imaginary_part():
    d = Domain("interval")
    (z,) = d.constants(1)
    with pytest.raises(gemcut.Error, match="complex value is given to bessel_j"):
        evaluate(ufl.bessel_J(1, z) * d.dx, scalar_type="complex128")
    form = ufl.bessel_J(1, abs(z)) * d.dx
    close(evaluate(form, c=[3 + 4j], scalar_type="complex128"), series(1, 5, -1))


def test_a_bessel_function_of_a_real_argument_compiles_in_any_type(scalar_type):
    d = Domain("interval", quadrature=14)
    found = evaluate(ufl.bessel_I(1, d.x[0]) * d.dx, scalar_type=scalar_type)
    close(found, series(0, 1, 1) - 1, scalar_type)


def test_a_bessel_function_keeps_a_fractional_order():
    d = Domain("interval")
    close(evaluate(ufl.bessel_J(0.5, *d.constants(1)) * d.dx, c=[2]), math.sin(2) / math.pi**0.5)


def test_a_complex_power():
    d = Domain("interval")
    base, exponent = d.constants(2)
    found = evaluate(base**exponent * d.dx, c=[-1 + 2j, 0.5j], scalar_type="complex128")
    close(found, (-1 + 2j) ** 0.5j)


def test_bessel_i_and_k_have_their_wronskian():
    d = Domain("interval", quadrature=6)
    x = 1 + d.x[0]
    i, k = ufl.bessel_I(2, x), ufl.bessel_K(2, x)
    close(evaluate(x * (i.dx(0) * k - i * k.dx(0)) * d.dx), 1)
    close(evaluate(ufl.bessel_K(0, *d.constants(1)) * d.dx, c=[1]), 0.42102443824070834)


def test_a_diagonal_on_interior_facets_is_that_of_the_matrix():
    d = Domain("triangle")
    u, v = d.arguments(element("DG", "triangle", 1))
    form = (jump(u) * jump(v) + dot(ufl.avg(grad(u)), jump(v, d.n))) * d.dS
    place = {"nodes": [(0, 0), (1, 0), (0, 1), (2, 2), (1, 0), (0, 1)], "entities": (0, 0)}
    matrix = evaluate(form, **place).reshape(6, 6)
    close(evaluate(form, part="diagonal", **place), matrix.diagonal())


def test_a_diagonal_of_a_mixed_form_is_that_of_the_matrix():
    d = Domain("triangle")
    (u, p), (v, q) = map(ufl.split, d.arguments(d.vector(2), d.scalar(1)))
    form = (inner(ufl.sym(grad(u)), grad(v)) + p * ufl.div(v) + q * (p + u[0])) * d.dx
    close(evaluate(form, part="diagonal"), evaluate(form).reshape(15, 15).diagonal())


def test_a_diagonal_that_assembly_would_spoil_is_refused():
    d = Domain("tetrahedron")
    with pytest.raises(gemcut.Error, match="DoFs are transformed"):
        evaluate(inner(*d.arguments(element("N1curl", d.cell, 2))) * d.dx, part="diagonal")
    with pytest.raises(gemcut.Error, match="share DoFs"):
        evaluate(inner(*map(ufl.avg, d.arguments(d.scalar(1)))) * d.dS, part="diagonal")


def test_table_values_near_one_and_zero_keep_their_digits():
    d, near = Domain("interval"), 1e-10
    rule = {"quadrature_points": np.array([[near]]), "quadrature_weights": np.array([1.0])}
    form = d.arguments(d.scalar(1))[1] * d.dx(metadata={"quadrature_rule": "custom"} | rule)
    assert_allclose(evaluate(form), [1 - near, near], rtol=0, atol=1e-15)


def test_averages_of_coefficients(scalar_type):
    d = Domain("triangle")
    w = d.field(d.scalar(1))
    inputs = {"w": [(0, 1, 0)], "scalar_type": scalar_type}
    close(evaluate(cell_avg(w) * w * d.dx, **inputs), 1 / 18, scalar_type)
    close(evaluate(facet_avg(w * w) * d.ds, entities=[2], **inputs), 1 / 3, scalar_type)
    close(evaluate(cell_avg(w * w) * d.ds, entities=[2], **inputs), 1 / 6, scalar_type)


def test_averages_of_arguments():
    d = Domain("triangle")
    (u, v), w = d.arguments(d.scalar(1)), d.field(d.scalar(1))
    close(evaluate(cell_avg(u) * v * d.dx), np.full(9, 1 / 18))
    close(evaluate(cell_avg(u) * cell_avg(v) * d.dx), np.full(9, 1 / 18))
    close(evaluate(cell_avg(u * v) * d.dx), MASS)
    close(evaluate(facet_avg(v) * d.ds, entities=[2]), [0.5, 0.5, 0])
    close(evaluate(jacobian(cell_avg(w) ** 2 * d.dx), [(0, 1, 0)]), np.full(3, 1 / 9))


def test_an_average_is_over_the_physical_cell():
    d = Domain("quadrilateral")
    close(evaluate(cell_avg(d.x[1]) * d.dx, nodes=TRAPEZOID), 2 / 3)


def test_volumes_and_areas_of_cells_that_are_not_affine():
    d = Domain("quadrilateral")
    close(evaluate(ufl.CellVolume(d.mesh) * d.dP, nodes=TRAPEZOID), 1.5)
    close(evaluate(ufl.FacetArea(d.mesh) * d.ds, nodes=TRAPEZOID, entities=[2]), 2)
    d = Domain("hexahedron")
    close(evaluate(ufl.CellVolume(d.mesh) * d.dP, nodes=FRUSTUM), 7 / 3)
    close(evaluate(ufl.FacetArea(d.mesh) * d.ds, nodes=FRUSTUM, entities=[1]), 1.5**2)
    d = Domain("triangle", geometry=2)
    bulging = [(0, 0), (1, 0), (0, 1), (0.5, 0.5), (0, 0.5), (0.5, -0.3)]
    close(evaluate(ufl.CellVolume(d.mesh) * d.dP, nodes=bulging), 0.5 + 2 / 3 * 0.3)


@pytest.mark.parametrize("cell", CELLS)
def test_normals_obey_the_divergence_theorem(cell):
    d = Domain(cell, quadrature=4)
    nodes = basix.geometry(basix.CellType[cell]) @ (np.eye(d.dim) + np.triu(np.ones(d.dim))) + 1
    flux = evaluate(d.x[0] * dot(d.x, d.n) * d.ds, nodes=nodes, entities=facets_of(cell))
    close(flux, evaluate((d.dim + 1) * d.x[0] * d.dx, nodes=nodes))


@pytest.mark.parametrize(
    ("cell", "facets", "permutations", "area"),
    [
        ("prism", (0, 4), (1, 4), 0.5),
        ("prism", (1, 3), (2, 7), 1),
        ("pyramid", (1, 4), (3, 2), 0.5),
        ("pyramid", (0, 0), (5, 2), 1),
    ],
)
def test_the_sides_of_an_interior_facet_meet(cell, facets, permutations, area):
    d, kind = Domain(cell, quadrature=3), basix.CellType[cell]
    nodes = basix.geometry(kind)
    nodes = np.vstack([nodes, neighbour(kind, nodes, facets, permutations)])
    w = d.field(element("DG", cell, 1))
    gaps = jump(w), jump(grad(w)), d.n("+") + d.n("-")
    form = (1 + sum(inner(gap, gap) for gap in gaps)) * d.dS
    close(evaluate(form, [nodes @ (1, 2, 4)], (), nodes, facets, permutations), area)


def test_reference_coordinates():
    d, nodes = Domain("triangle"), [(1, 1), (3, 1), (1, 4)]
    X = ufl.classes.CellCoordinate(d.mesh)
    close(evaluate(X[0] ** 2 * d.dx, nodes=nodes), 6 / 12)
    close(evaluate(X[1].dx(1) * d.dx, nodes=nodes), 1)
    close(evaluate(X[1] * d.ds, nodes=nodes, entities=[1]), 1.5)
    along = ufl.classes.FacetCoordinate(d.mesh)[0]
    close(evaluate(along**2 * d.ds(degree=2), nodes=nodes, entities=[2]), 2 / 3)


def test_the_quadrature_weight_is_that_of_the_rule():
    d = Domain("interval", quadrature=3)
    close(evaluate(ufl.classes.QuadratureWeight(d.mesh) * d.dx), 0.5)


@pytest.mark.parametrize("facet", range(4))
def test_reference_edge_vectors_are_those_of_the_facet(facet):
    d, cell = Domain("tetrahedron"), basix.CellType.tetrahedron
    edges = ufl.classes.ReferenceFacetEdgeVectors(d.mesh)
    first, second, _ = basix.geometry(cell)[basix.topology(cell)[2][facet]]
    form = dot(edges[2, :], ufl.as_vector([1, 2, 4])) / ufl.FacetArea(d.mesh) * d.ds
    close(evaluate(form, entities=[facet]), (second - first) @ (1, 2, 4))


def test_ridges_of_a_pyramid():
    close(evaluate(1 * Domain("pyramid").dr, entities=range(8)), 5 + 2 * 2**0.5 + 3**0.5)


def test_branches_may_hold_different_arguments():
    d = Domain("triangle")
    s, t = ufl.split(d.field(d.scalar(1), d.scalar(1)))
    form = jacobian(conditional(t < 0.25, s, t) * d.dx)
    close(evaluate(form, [np.zeros(6)]), [1 / 6] * 3 + [0] * 3)
    close(evaluate(form, [np.ones(6)]), [0] * 3 + [1 / 6] * 3)


def test_a_nan_in_a_branch_that_is_not_taken_stays_there(scalar_type):
    d = Domain("triangle")
    (u, v), w = d.arguments(d.scalar(1)), d.field(d.scalar(1))
    away = ufl.real(w * w) > 1e-12
    residual = inner(conditional(away, ufl.sqrt(w * w) * w, w), v) * d.dx
    for form in jacobian(residual), inner(conditional(away, u / w + u.dx(0) / w, u), v) * d.dx:
        close(evaluate(form, [(0, 0, 0)], scalar_type=scalar_type), MASS, scalar_type)


def test_a_sum_of_hundreds_of_terms():
    d = Domain("interval", quadrature=1)
    form = sum(ufl.sin(k * d.x[0]) / k for k in range(1, 801)) * d.dx
    close(evaluate(form), sum(math.sin(k / 2) / k for k in range(1, 801)))


@pytest.mark.parametrize("size", [ufl.CellDiameter, ufl.Circumradius, ufl.MinCellEdgeLength])
def test_a_shape_derivative_varies_the_size_of_a_cell(size):
    """Stretched by t, a length times an area grows by t ** 3."""
    d = Domain("triangle")
    form, nodes = size(d.mesh) * d.dx, [(0, 0), (2, 0.5), (0.25, 1)]
    gradient = ufl.derivative(form, d.x, ufl.TestFunction(d.space(d.vector(1))))
    close(evaluate(gradient, nodes=nodes) @ np.ravel(nodes), 3 * evaluate(form, nodes=nodes))
