"""The kernel cache, as DOLFINx reaches it."""

import subprocess
import sys
from pathlib import Path

import basix
import basix.ufl
import numpy as np
import pytest
import ufl
from compilers import gemcut_source, is_form
from test_sweep import GROUPS

from gemcut import _core
from gemcut.dolfinx import compile_expressions, compile_forms
from gemcut.translate import Translator
from gemcut.ufcx import core_options, named_expression, named_form


def mass(element=None):
    mesh = ufl.Mesh(basix.ufl.element("P", "interval", 1, shape=(1,)))
    V = ufl.FunctionSpace(mesh, element or basix.ufl.element("P", "interval", 1))
    return ufl.Coefficient(V) * ufl.TestFunction(V) * ufl.dx


def entries(folder):
    return {path: path.stat().st_ino for path in folder.glob("*/*.*") if path.suffix != ".macros"}


def test_a_form_that_another_process_compiled_is_a_hit(tmp_path):
    script = "import sys, test_cache as t; t.compile_forms([t.mass()], cache_dir=sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    before = entries(tmp_path)
    assert sorted(path.suffix for path in before) == [".so", ".ufcx"]
    mass()  # The next one's mesh and coefficient get other numbers.
    compile_forms([mass()], cache_dir=tmp_path)
    assert entries(tmp_path) == before
    compile_forms([mass()], {"scalar_type": np.float32}, cache_dir=tmp_path)
    assert len(entries(tmp_path)) == 4


def test_an_operator_that_cpp_compiled_is_a_hit(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMCUT_CACHE_DIR", str(tmp_path))
    tests = Path(_core.__file__).parents[2] / "tests/gemcut_tests"
    subprocess.run([tests, "Filling a cache for Python"], check=True)
    before = entries(tmp_path)
    assert {".code", ".so"} <= {path.suffix for path in before}

    (v,) = mass().arguments()
    a = ufl.TrialFunction(v.ufl_function_space()) * v * ufl.dx
    translator = Translator([a.integrals()[0].integrand()], {})
    coordinates, cells, y = np.array([[0.0], [3.0]]), np.array([[0, 1]], np.int32), np.zeros(2)
    domain = _core.Domain(translator.mesh(a.ufl_domain()), coordinates, cells)
    dofs = _core.Dofs(domain, translator.space(v), cells, 2)
    _core.Operator(translator.form(a), domain, dofs, dofs, [], y, "host", 1).apply(np.ones(2), y)
    assert y == pytest.approx([1.5, 1.5])
    # Python's elements are other objects than C++'s, so only the form is analysed anew.
    assert {path.suffix for path, _ in entries(tmp_path).items() - before.items()} <= {".integral"}


def test_expressions_at_other_points_have_their_own_kernels(tmp_path):
    x = ufl.SpatialCoordinate(mass().ufl_domain())
    for point in (0.25, 0.5, 0.25):
        found = compile_expressions([(x, np.array([[point]]))], cache_dir=tmp_path)[0][0]
        assert found.points[0] == point
    assert len(entries(tmp_path)) == 4


def test_elements_that_differ_by_a_hair_have_their_own_kernels(tmp_path):
    def stretched(factor):
        e = basix.create_element(basix.ElementFamily.P, basix.CellType.interval, 1)
        matrices = [[factor * matrix for matrix in row] for row in e.M]
        return basix.ufl.custom_element(
            e.cell_type, (), e.wcoeffs, e.x, matrices, 0, e.map_type, e.sobolev_space, False, 1, 1
        )

    sources = [
        compile_forms([mass(stretched(factor))], cache_dir=tmp_path)[2][1]
        for factor in (1, 1 + 1e-9)
    ]
    assert sources[0] != sources[1]


@pytest.mark.slow
def test_no_form_of_the_sweep_gets_the_code_of_another(tmp_path):
    for make, *arguments in GROUPS:
        for name, item in make(*arguments).items():
            named = (
                named_form("0_a", item, {}) if is_form(item) else named_expression("0_a", *item, {})
            )
            source = _core.cached_ufcx("case", [named], core_options({}), tmp_path)[2]
            is_same = source == gemcut_source([item])
            assert is_same, name
    assert len(entries(tmp_path)) > 1000
