"""`gemcut.dolfinx.Operator` acts as the matrix that DOLFINx assembles with FFCx's kernels."""

import os
from types import SimpleNamespace

import basix.ufl
import numpy as np
import pytest
import scipy.sparse.linalg
import ufl
from dolfinx import fem, mesh
from meshes import shuffled
from ufl import avg, curl, div, dot, dS, ds, dx, grad, inner, jump

import gemcut
from gemcut.dolfinx import Operator


def distorted(cell, side=2, dtype=np.float64):
    return shuffled(cell, side, distortion=0.15, dtype=dtype)


def random(size, dtype=np.float64, seed=1):
    rng = np.random.default_rng(seed)
    values = rng.uniform(-1, 1, size) + 1j * rng.uniform(-1, 1, size)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def function(space, scale=1.0, dtype=np.float64):
    result = fem.Function(space, dtype=dtype)
    result.x.array[:] = scale * random(len(result.x.array), dtype, seed=2)
    return result


def arguments(domain, element):
    space = fem.functionspace(domain, element)
    return space, ufl.TrialFunction(space), ufl.TestFunction(space)


def reference(a, bcs=(), dtype=np.float64):
    form = fem.form(a, dtype=dtype, jit_options={"cffi_extra_compile_args": ["-O0"]})
    return fem.assemble_matrix(form, list(bcs)).to_scipy().toarray()


def assert_close(found, expected):
    tolerance = 2e-5 if np.finfo(expected.dtype).bits == 32 else 1e-12
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() <= tolerance * np.abs(expected).max()


def check(a, bcs=(), dtype=np.float64):
    expected = reference(a, bcs, dtype)
    op = Operator(a, bcs, os.environ.get("GEMCUT_TEST_TARGET", "host"), dtype=dtype)
    x, y = random(op.shape[1], dtype), random(op.shape[0], dtype)
    assert_close(op @ x, expected @ x)
    assert_close(op.T @ y, expected.T @ y)
    assert_close(op.assemble().toarray(), expected)
    if a.arguments()[0].ufl_function_space() == a.arguments()[1].ufl_function_space():
        assert_close(op.diagonal(), expected.diagonal())


@pytest.mark.parametrize(
    ("cell", "degree"),
    [
        ("interval", 3),
        ("triangle", 1),
        ("triangle", 4),
        ("quadrilateral", 3),
        ("tetrahedron", 1),
        ("tetrahedron", 4),
        ("hexahedron", 1),
        ("hexahedron", 3),
    ],
)
def test_advection_and_diffusion(cell, degree):
    space, u, v = arguments(distorted(cell, 3), ("P", degree))
    w = function(space)
    c = fem.Constant(space.mesh, np.arange(1.0, 1 + space.mesh.geometry.dim))
    integrand = (2 + w) * inner(grad(u), grad(v)) + dot(c, grad(u)) * v + u * v
    check(integrand * dx(degree=2 * degree + 1) + w * u * v * ds(degree=2 * degree))


@pytest.mark.parametrize("degree", [1, 3])
def test_collocated_points(degree):
    _, u, v = arguments(distorted("hexahedron"), ("P", degree))
    rule = {"quadrature_rule": "GLL", "quadrature_degree": 2 * degree - 1}
    check((inner(grad(u), grad(v)) + u * v) * dx(metadata=rule))


@pytest.mark.parametrize(
    ("cell", "degree"), [("tetrahedron", 1), ("tetrahedron", 2), ("hexahedron", 2)]
)
def test_a_jacobian_with_conditions_on_one_component(cell, degree):
    space, du, v = arguments(distorted(cell), ("P", degree, (3,)))
    u = function(space, 0.01)
    f = ufl.Identity(3) + grad(u)
    energy = (inner(f, f) / 2 - ufl.ln(ufl.det(f)) + 3 * ufl.ln(ufl.det(f)) ** 2) * dx(degree=4)
    facets = mesh.locate_entities_boundary(space.mesh, 2, lambda x: x[0] < 0.2)
    bc = fem.dirichletbc(0.0, fem.locate_dofs_topological(space.sub(1), 2, facets), space.sub(1))
    check(ufl.derivative(ufl.derivative(energy, u, v), u, du), [bc])


@pytest.mark.parametrize(
    ("cell", "family", "degree"),
    [
        ("triangle", "N1curl", 2),
        ("quadrilateral", "RT", 2),
        ("tetrahedron", "N1curl", 1),
        ("tetrahedron", "N1curl", 3),
        ("tetrahedron", "BDM", 2),
        ("hexahedron", "N1curl", 2),
    ],
)
def test_transformed_dofs(cell, family, degree):
    space, u, v = arguments(distorted(cell), (family, degree))
    d = curl if family == "N1curl" else div
    w = function(space)
    check(
        (inner(d(u), d(v)) + dot(w, u) * v[0]) * dx(degree=2 * degree) + inner(u, v) * ds(degree=2)
    )


@pytest.mark.parametrize(
    ("cell", "family"),
    [
        ("interval", "DG"),
        ("triangle", "P"),
        ("tetrahedron", "DG"),
        ("hexahedron", "DG"),
        ("tetrahedron", "N1curl"),
    ],
)
def test_interior_facets(cell, family):
    space, u, v = arguments(distorted(cell), (family, 2))
    n, w = ufl.FacetNormal(space.mesh), function(space)
    weight = 2 + inner(w("+"), w("-"))
    flux = dot(avg(grad(u)), n("+"))
    check(
        (weight * inner(jump(u), jump(v)) - inner(flux, v("-")) + inner(u("+"), v("-")))
        * dS(degree=4)
    )


def test_a_mixed_space_and_a_rectangular_block():
    domain = distorted("tetrahedron")
    parts = [("N1curl", 2, None), ("P", 3, None), ("P", 1, (3,))]
    elements = [basix.ufl.element(f, "tetrahedron", k, shape=s) for f, k, s in parts]
    _, trial, test = arguments(domain, basix.ufl.mixed_element(elements))
    (e, p, u), (f, q, v) = ufl.split(trial), ufl.split(test)
    check((inner(e + u, f) + inner(grad(p), f + v) + div(u) * q) * dx)

    velocities, u, _ = arguments(domain, ("P", 2, (3,)))
    _, _, q = arguments(domain, ("P", 1, (3,)))
    walls = fem.locate_dofs_geometrical(velocities, lambda x: x[0] < 0.2)
    check(inner(curl(u), q) * dx, [fem.dirichletbc(np.zeros(3), walls, velocities)])


def test_parts_of_a_function_need_not_be_collapsed():
    domain = distorted("tetrahedron", 1)
    parts = [("N1curl", 2, None), ("P", 3, (3,))]
    elements = [basix.ufl.element(f, "tetrahedron", k, shape=s) for f, k, s in parts]
    e, p = function(fem.functionspace(domain, basix.ufl.mixed_element(elements))).split()
    _, u, v = arguments(domain, ("P", 1))
    check((dot(e, p) + p.sub(2)) * u * v * dx(degree=2))


def test_subdomains_of_each_kind():
    domain = distorted("tetrahedron")
    _, u, v = arguments(domain, ("P", 2))

    def marked(name, dimension):
        domain.topology.create_entities(dimension)
        count = domain.topology.index_map(dimension).size_local
        numbers = np.arange(count, dtype=np.int32)
        tags = mesh.meshtags(domain, dimension, numbers, numbers % 3)
        return ufl.Measure(name, domain, subdomain_data=tags)

    cells, outer, inside = marked("dx", 3), marked("ds", 2), marked("dS", 2)
    a = u * v * (cells + cells((1, 2)) + cells(7) + outer(1) + marked("dP", 0)(2) + ufl.dr)
    check(a + u("+") * v("-") * inside(0))


@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.complex128])
@pytest.mark.parametrize(("cell", "family"), [("quadrilateral", "P"), ("triangle", "N1curl")])
def test_each_scalar_type(dtype, cell, family):
    real = np.finfo(dtype).dtype.type
    space, u, v = arguments(
        distorted(cell, 5, real), basix.ufl.element(family, cell, 2, dtype=real)
    )
    w = function(space, dtype=dtype)
    a = (2 + dot(w, w)) * inner(grad(u), grad(v)) * dx(degree=5) + inner(u("+"), v("-")) * dS
    check(a, dtype=dtype)
    op = Operator(a)
    assert op.dtype == dtype
    y = random(op.shape[0], dtype)
    assert_close(op.H @ y, reference(a, dtype=dtype).conj().T @ y)


@pytest.mark.parametrize("target", ["host", "opencl"])
def test_changes_in_place_are_seen(target):
    space, u, v = arguments(distorted("tetrahedron"), ("P", 2))
    w, c = function(space), fem.Constant(space.mesh, 2.0)
    a = ufl.exp(c * w) * inner(grad(u), grad(v)) * dx(degree=3)
    op = Operator(a, target=target)
    x = random(op.shape[1])
    matrix = op.assemble()
    for array in (np.zeros(1), w.x.array, c.value.reshape(-1), space.mesh.geometry.x[-1]):
        array[-1] += 0.05
        expected = reference(a)
        assert_close(op @ x, expected @ x)
        assert_close(op.T @ x, expected.T @ x)
        assert_close(op.diagonal(), expected.diagonal())
        assert op.assemble(out=matrix) is matrix
        assert_close(matrix.toarray(), expected)


@pytest.mark.parametrize("name", ["double", 'é "*/\n#error', "x"])
def test_functions_may_have_any_name(name):
    space, u, v = arguments(distorted("triangle"), ("P", 1))
    f, g = function(space), function(space, 2)
    f.name = g.name = name
    check((f * inner(u, v) + g * inner(grad(u), grad(v))) * dx)


def test_scipy_solves_with_it():
    space, u, v = arguments(distorted("triangle", 6), ("P", 2))
    bc = fem.dirichletbc(0.0, fem.locate_dofs_geometrical(space, lambda x: x[0] < 0.1), space)
    a = inner(grad(u), grad(v)) * dx
    op = Operator(a, [bc])
    b = random(op.shape[0])
    x, status = scipy.sparse.linalg.cg(op, b, rtol=1e-13)
    assert status == 0
    np.testing.assert_allclose(reference(a, [bc]) @ x, b, atol=1e-10)
    columns = random((op.shape[1], 2), np.complex128)
    assert_close(op @ columns, reference(a, [bc]) @ columns)


def test_a_real_operator_fills_the_vectors_of_a_complex_petsc():
    _, u, v = arguments(distorted("triangle"), ("P", 1))
    a = u.dx(0) * v * dx
    x = SimpleNamespace(array_r=random(9, np.complex128))
    y = SimpleNamespace(array_w=np.zeros(9, np.complex128))
    Operator(a).mult(None, x, y)
    assert_close(y.array_w, reference(a) @ x.array_r)


def test_refusals():
    space, u, v = arguments(distorted("triangle"), ("P", 1))
    op = Operator(u * v * dx)
    with pytest.raises(ValueError, match="imension mismatch"):
        op @ np.ones(op.shape[1] + 1)
    with pytest.raises(gemcut.Error, match="does not have the pattern"):
        op.assemble(out=scipy.sparse.identity(op.shape[0], format="csr"))
    changed = op.assemble()
    changed.indices[:2] = changed.indices[1::-1]
    with pytest.raises(gemcut.Error, match="does not have the pattern"):
        op.assemble(out=changed)
    with pytest.raises(gemcut.Error, match="expected a bilinear UFL form"):
        Operator(v * dx)
    with pytest.raises(gemcut.Error, match="has no subdomain_data"):
        Operator(u * v * dx(1))
    cells = mesh.meshtags(space.mesh, 2, np.array([0], np.int32), 1)
    with pytest.raises(gemcut.Error, match="need tags of dimension 1, not 2"):
        Operator(u * v * ds(1, subdomain_data=cells))
    with pytest.raises(gemcut.Error, match="has no values"):
        Operator(ufl.Coefficient(space) * u * v * dx)
    with pytest.raises(gemcut.Error, match="unknown target 'abacus'"):
        Operator(u * v * dx, target="abacus")
    other = fem.Function(fem.functionspace(distorted("triangle"), ("P", 1)))
    with pytest.raises(gemcut.Error, match="more than one mesh"):
        Operator(other * u * v * dx(space.mesh))
