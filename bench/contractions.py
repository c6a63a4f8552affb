"""Times batched contractions in C++ (see contractions/main.cpp), and then gemcut.einsum.

Arguments are passed on, and "einsum" picks the second part. All of it runs on one thread.
"""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import gemcut

PROGRAM = Path(__file__).parents[1] / "build/dev/bench/contractions/gemcut_bench_contractions"
EINSUMS: list[tuple[str, list[tuple[int, ...]]]] = [
    ("eij,ej->ei", [(1, 3, 3), (1, 3)]),
    ("ij,jk->ik", [(1000, 1000)] * 2),
    ("ij,kj->ik", [(1000, 1000)] * 2),
    ("ij,j->i", [(2000, 2000), (2000,)]),
    ("i,i->", [(10**7,)] * 2),
    ("ei,ej->ij", [(10**6, 8)] * 2),
]


def seconds_of(action: Callable[[], object]) -> float:
    """The least of five timings, after a call that compiles."""
    action()
    number = max(int(0.01 / timeit.timeit(action, number=1)), 1)
    return min(timeit.repeat(action, number=number, repeat=5)) / number


def time_einsums() -> None:
    """NumPy has the better of its own loops and, by `optimize=True`, its BLAS."""
    print("\n| `gemcut.einsum` | Shapes | µs | NumPy's best, µs |\n|---|---|--:|--:|")
    for subscripts, shapes in EINSUMS:
        arrays = [np.random.default_rng(k).random(shape) for k, shape in enumerate(shapes)]
        ours = partial(gemcut.einsum, subscripts, *arrays)
        theirs = [partial(np.einsum, subscripts, *arrays, optimize=way) for way in (True, False)]
        np.testing.assert_allclose(ours(), theirs[0](), rtol=1e-10)
        times = seconds_of(ours), min(map(seconds_of, theirs))
        listed = ", ".join("×".join(map(str, shape)) for shape in shapes)  # noqa: RUF001
        print(f"| `{subscripts}` | {listed} | {times[0] * 1e6:,.1f} | {times[1] * 1e6:,.1f} |")


if __name__ == "__main__":
    wanted = sys.argv[1:]
    if wanted != ["einsum"]:
        subprocess.run([PROGRAM, *wanted], check=True)
    if not wanted or "einsum" in wanted:
        time_einsums()
