"""Unchanged scripts give the same solutions through gemcut as through FFCx."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

SCRIPTS = Path(__file__).parent / "scripts"
MPIEXEC = [Path(sys.executable).with_name("mpiexec"), "-launcher", "fork"]
MPIEXEC += ["-hosts", "127.0.0.1", "-localhost", "127.0.0.1"]
GEMCUT = ["-m", "gemcut.dolfinx"]


def run(ranks, arguments, cache):
    command = [*MPIEXEC, "-n", str(ranks), sys.executable, "-B", *arguments]
    variables = os.environ | {"XDG_CACHE_HOME": str(cache)}
    return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)


@pytest.fixture(scope="module")
def ffcx_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("ffcx")


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize(
    "name", ["poisson", "stokes", "hyperelasticity", "advection", "helmholtz", "submesh"]
)
def test_a_script_gives_the_same_solution(name, ranks, tmp_path, ffcx_cache):
    def solve(runner, cache):
        done = run(ranks, [*runner, SCRIPTS / f"{name}.py", tmp_path / "solution.npy"], cache)
        assert done.returncode == 0, done.stderr
        return np.load(tmp_path / "solution.npy")

    expected, found = solve([], ffcx_cache), solve(GEMCUT, tmp_path)
    assert np.abs(found - expected).max() < 1e-9 * np.abs(expected).max()
    assert any(tmp_path.glob("fenics/gemcut-*/*.so"))
    assert not any(tmp_path.glob("fenics/libffcx*"))


def test_a_script_gets_its_own_arguments_and_exit_status(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys\nprint(__name__, *sys.argv)\nsys.exit(3)")
    done = run(1, [*GEMCUT, script, "--help", "-n", "2"], tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (3, f"__main__ {script} --help -n 2")


def test_a_refused_form_stops_every_rank(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import ufl\nfrom dolfinx import fem, mesh\nfrom mpi4py import MPI\n"
        "V = fem.functionspace(mesh.create_unit_square(MPI.COMM_WORLD, 2, 2), ('P', 1))\n"
        "fem.form(ufl.sin(ufl.TestFunction(V)) * ufl.dx)"
    )
    done = run(2, [*GEMCUT, script], tmp_path)
    assert done.returncode != 0
    assert "not linear in the test function" in done.stderr


def test_a_shell_matrix_gives_one_solution_on_one_and_two_ranks(tmp_path, ffcx_cache):
    def solve(ranks, kind):
        arguments = [SCRIPTS / "shell_matrix.py", tmp_path / "solution.npy", kind]
        done = run(ranks, arguments, ffcx_cache)
        assert done.returncode == 0, done.stderr
        return np.load(tmp_path / "solution.npy")

    expected = solve(1, "assembled")
    for ranks in (1, 2):
        np.testing.assert_allclose(solve(ranks, "shell"), expected, atol=1e-10)


def test_an_operator_works_beside_a_rank_without_cells(ffcx_cache):
    done = run(2, [SCRIPTS / "empty_rank.py"], ffcx_cache)
    assert done.returncode == 0, done.stderr
