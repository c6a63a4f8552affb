"""The package prints nothing, leaves the interpreter as it was, and repeats its output."""

import hashlib
import locale
import os
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
import ufl
from models import Domain
from random_forms import RandomForm
from seeds import seeds


def in_a_process(call, **environment):
    """What a function of this module prints."""
    command = [sys.executable, "-c", f"import test_process; test_process.{call}"]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def state():
    return {
        "recursion": sys.getrecursionlimit(),
        "hooks": (warnings.formatwarning, warnings.showwarning, sys.excepthook),
        "filters": list(warnings.filters),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "environment": dict(os.environ),
        "paths": (list(sys.path), os.path.realpath("."), sys.getdlopenflags()),
        "locale": locale.setlocale(locale.LC_ALL),
        "numpy": (np.geterr(), np.get_printoptions()),
        "denormals": np.finfo(float).tiny / 2 > 0,
        "threads": threading.active_count(),
    }


def use_the_package():
    import ffcx.codegeneration.jit as jit

    before = state(), jit.compile_forms
    import gemcut.dolfinx

    d = Domain("triangle")
    gemcut.dolfinx.compile_forms([ufl.sin(d.x[0]) * d.dx], cffi_extra_compile_args=["-Ofast"])
    gemcut.einsum("ij,j", np.ones((2, 3)), np.ones(3))
    with pytest.raises(gemcut.Error, match="is inside abs"):
        gemcut.dolfinx.compile_forms([abs(d.arguments(d.scalar(1))[1]) * d.dx])
    with pytest.raises(gemcut.Error, match="the C compiler failed"):
        gemcut.dolfinx.compile_forms([1 * d.dx], cffi_extra_compile_args=["--no-such-flag"])
    assert (state(), jit.compile_forms) == before


def test_it_is_silent_and_keeps_the_interpreters_state(tmp_path):
    assert in_a_process("use_the_package()", GEMCUT_CACHE_DIR=str(tmp_path)) == ""


def print_digests(step):
    """Of the sources of random forms, which are compiled in one order or the other."""
    from compilers import gemcut_source

    items = {seed: RandomForm(seed, False, beyond_ffcx=True).item() for seed in seeds(40)}
    sources = {seed: gemcut_source([items[seed]]) for seed in list(items)[::step]}
    for seed in items:
        print(seed, hashlib.sha1(sources[seed].encode()).hexdigest())


def test_a_forms_source_is_the_same_in_any_process_and_after_any_other():
    forwards = in_a_process("print_digests(1)", PYTHONHASHSEED="1", PYTHONWARNINGS="ignore")
    backwards = in_a_process("print_digests(-1)", PYTHONHASHSEED="2", PYTHONWARNINGS="ignore")
    assert len(forwards.splitlines()) == len(seeds(40))
    assert forwards.splitlines() == backwards.splitlines()
