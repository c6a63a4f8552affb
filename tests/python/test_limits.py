"""A form past a limit is refused within a cap on memory and time, and leaves no file."""

import os
import resource
import subprocess
import sys

import pytest

FORM = """
import basix.ufl, ufl
mesh = ufl.Mesh(basix.ufl.element("P", "tetrahedron", 1, shape=(3,)))
V = ufl.FunctionSpace(mesh, basix.ufl.element("P", "tetrahedron", {element}))
u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
a = ufl.inner(ufl.grad(u), ufl.grad(v)) * ufl.dx(degree={rule})
"""


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize(
    ("element", "rule", "reason"),
    [
        (12, 22, "MiB, past the limit of 16 MiB"),
        (6, 120, "past the limit of 16777216 entries"),
        (1, 1000, "262144"),
    ],
)
def test_a_form_past_a_limit_is_refused_within_the_caps(tmp_path, element, rule, reason):
    (tmp_path / "big.py").write_text(FORM.format(element=element, rule=rule))
    result = subprocess.run(
        [sys.executable, "-m", "gemcut", "big.py"],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert reason in result.stderr
    assert not list(tmp_path.glob("big.[ch]"))
