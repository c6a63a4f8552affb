"""DOLFINx after `gemcut.dolfinx.enable()`, against known values."""

import gc

import dolfinx.jit
import ffcx.compiler
import numpy as np
import pytest
import ufl
from dolfinx import fem, mesh
from meshes import shuffled
from mpi4py import MPI
from numpy.testing import assert_allclose
from ufl import dot, dS, ds, dx, grad, inner, jump

import gemcut.dolfinx

COMM = MPI.COMM_SELF
SOLIDS = [mesh.CellType.tetrahedron, mesh.CellType.hexahedron]


@pytest.fixture(autouse=True)
def without_ffcx(monkeypatch, tmp_path):
    monkeypatch.delattr(ffcx.compiler, "compile_ufl_objects")
    monkeypatch.setitem(dolfinx.jit.DOLFINX_DEFAULT_JIT_OPTIONS, "cache_dir", (tmp_path, ""))
    gemcut.dolfinx.enable()


def square(dtype=np.float64):
    return mesh.create_unit_square(COMM, 3, 2, dtype=dtype)


def function(domain, element, values, dtype=np.float64):
    result = fem.Function(fem.functionspace(domain, element), dtype=dtype)
    result.interpolate(values)
    return result


def integral(form, **options):
    return fem.assemble_scalar(fem.form(form, **options))


def curved(x):
    return x[0] ** 2 + 2 * x[0] * x[1] + 3 * x[1] * x[2] - x[2]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
def test_each_scalar_type(dtype):
    unit = 1j if np.dtype(dtype).kind == "c" else 1
    domain = square(np.finfo(dtype).dtype.type)
    w = function(domain, ("P", 2), lambda x: unit * x[0] ** 2, dtype)
    form = fem.Constant(domain, dtype(3)) * (w + inner(grad(w), grad(w))) * dx
    assert_allclose(integral(form, dtype=dtype), 4 + unit, rtol=100 * np.finfo(dtype).eps)
    values = fem.Expression(w, np.zeros((1, 2)), dtype=dtype).eval(domain, np.arange(12))
    corners = domain.geometry.x[domain.geometry.dofmaps[0][:, 0]]
    assert_allclose(values.ravel(), unit * corners[:, 0] ** 2, atol=1e-6)


def test_two_rules_on_the_boundary_visit_each_facet_once():
    x = ufl.SpatialCoordinate(square())
    assert_allclose(integral(x[0] * ds(degree=1) + x[1] * ds(degree=2)), 4)


def test_vertices_and_ridges():
    domain = mesh.create_unit_cube(COMM, 1, 1, 1, mesh.CellType.hexahedron)
    x = ufl.SpatialCoordinate(domain)
    for dim, name, expected in (0, "dP", 4), (1, "dr", 6):
        entities = mesh.locate_entities(domain, dim, lambda x: x[0] > -1)
        tags = mesh.meshtags(domain, dim, entities, 1)
        assert_allclose(integral(x[0] * ufl.Measure(name, subdomain_data=tags)(1)), expected)


@pytest.mark.parametrize("cell", SOLIDS)
def test_continuous_functions_have_no_jump(cell):
    domain = shuffled(cell)
    w = function(domain, ("DG", 2), curved)
    field = function(domain, ("N1curl", 2), lambda x: np.array([x[1], 2 * x[2], x[0] - x[1]]))
    assert abs(integral((jump(w) ** 2 + inner(jump(field), jump(field))) * dS)) < 1e-20


@pytest.mark.parametrize("cell", SOLIDS)
def test_a_function_on_the_facets_meets_its_parent(cell):
    domain = shuffled(cell)
    facets, facet_map = mesh.create_submesh(
        domain, 2, mesh.locate_entities(domain, 2, lambda x: x[0] > -1)
    )[:2]
    w, trace = function(domain, ("P", 2), curved), function(facets, ("P", 2), curved)
    n = ufl.FacetNormal(domain)
    gap = grad(w) - dot(grad(w), n) * n - grad(trace)
    error = (w - trace) ** 2 + inner(gap, gap)
    form = error * ds(domain) + (error("+") + error("-")) * dS(domain)
    assert abs(integral(form, entity_maps=[facet_map])) < 1e-20


@pytest.mark.parametrize("cell", SOLIDS)
def test_an_expression_on_facets_is_at_the_same_points_from_both_sides(cell):
    domain = shuffled(cell)
    domain.topology.create_connectivity(2, 3)
    domain.topology.create_entity_permutations()
    cells = domain.topology.connectivity(2, 3)
    interior = np.flatnonzero(np.diff(cells.offsets) == 2).astype(np.int32)
    sides = fem.compute_integration_domains(
        fem.IntegralType.interior_facet, domain.topology, interior
    ).reshape(-1, 2, 2)
    position = fem.Expression(ufl.SpatialCoordinate(domain), np.array([[0.1, 0.3], [0.5, 0.2]]))
    plus, minus = (position.eval(domain, sides[:, k].copy()) for k in (0, 1))
    assert_allclose(plus, minus, atol=1e-14)


def test_expressions_whose_many_points_differ_in_one_get_their_own_kernels():
    domain = mesh.create_unit_interval(COMM, 1)
    for middle in (0.25, 0.75):
        points = np.zeros((2000, 1))
        points[1000] = middle
        values = fem.Expression(ufl.SpatialCoordinate(domain)[0], points).eval(domain, np.arange(1))
        assert_allclose(values[0, 1000], middle)


def test_an_expression_with_an_argument_a_dropped_constant_or_no_function():
    domain = square()
    w = function(domain, ("P", 2), lambda x: x[0] * x[1])
    points, cells = np.array([[0.2, 0.3], [0.1, 0.7]]), np.arange(12)
    gone, kept = fem.Constant(domain, 5.0), fem.Constant(domain, 2.0)
    values = fem.Expression(grad(gone + kept * w), points).eval(domain, cells)
    tables = fem.Expression(grad(ufl.TrialFunction(w.function_space)), points).eval(domain, cells)
    dofs = w.x.array[w.function_space.dofmap.list]
    assert_allclose(values, 2 * np.einsum("cpgd,cd->cpg", tables, dofs), atol=1e-13)
    two = fem.Expression(ufl.div(ufl.SpatialCoordinate(domain)), points)
    assert_allclose(two.eval(domain, cells), 2)


@pytest.mark.parametrize("element", [("P", 3, (2,)), ("DG", 1)])
def test_the_diagonal(element):
    V = fem.functionspace(square(), element)
    u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
    a = inner(grad(u), grad(v)) * dx + inner(u, v) * ds
    if element[0] == "DG":
        a += jump(u) * jump(v) * dS
    diagonal = fem.assemble_vector(fem.form(a, form_compiler_options={"part": "diagonal"}))
    assert_allclose(diagonal.array, fem.assemble_matrix(fem.form(a)).to_dense().diagonal())


def test_a_derivative_that_vanishes_assembles_to_zero():
    w = function(square(), ("P", 1), lambda x: x[0])
    a = fem.form(ufl.derivative(ufl.derivative(w * dx, w), w))
    assert not fem.assemble_matrix(a).to_dense().any()


def test_a_form_compiled_without_data_finds_its_functions_by_name():
    domain = square()
    w, c = function(domain, ("P", 1), lambda x: x[0]), fem.Constant(domain, 4.0)
    symbolic = ufl.Mesh(domain.ufl_domain().ufl_coordinate_element())
    f, g = (ufl.Coefficient(ufl.FunctionSpace(symbolic, w.ufl_element())) for _ in "fg")
    k = ufl.Constant(symbolic)
    compiled = fem.compile_form(COMM, k * f * g.dx(0) * dx)
    form = fem.create_form(compiled, [], domain, {}, {f: w, g: w}, {k: c})
    assert_allclose(fem.assemble_scalar(form), 2)


def test_a_kernel_outlives_its_python_objects():
    form = fem.form(7 * dx(square()))._cpp_object
    gc.collect()
    assert_allclose(fem.assemble_scalar(fem.Form(form)), 7)


def test_jit_options_are_honoured(tmp_path, capsys):
    form, cache = 1 * dx(square()), tmp_path / "my cache"
    options = {"cffi_extra_compile_args": ["-O1"], "cffi_verbose": True, "cffi_debug": True}
    assert_allclose(integral(form, jit_options=options | {"cache_dir": cache}), 1)
    assert "-O1 -g" in capsys.readouterr().out
    assert len(list(cache.rglob("*.so"))) == 1
    with pytest.raises(gemcut.Error, match="no-such-flag"):
        fem.form(form, jit_options={"cffi_extra_compile_args": ["--no-such-flag"]})
    with pytest.raises(gemcut.Error, match="no_such_library"):
        fem.form(form, jit_options={"cffi_libraries": ["no_such_library"]})


def test_a_form_keeps_its_source():
    assert "Generated by gemcut" in fem.form(1 * dx(square())).code[1]
