"""Times UFCx kernels as an assembler calls them: zero the tensor, then call the kernel."""

import ctypes as ct
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from cells import random_place
from compare import random_values, tensor_size
from compilers import compile_c
from descriptors import pack

ENTITIES = 32
ROUNDS = 9
SECONDS_PER_ROUND = 0.01


@cache
def loops() -> Any:
    """The library of loop.c."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "loop.so"
        source = Path(__file__).with_name("loop.c").read_text()
        compile_c(source, library, "-std=gnu23 -O2 -march=native")
        handle = ct.CDLL(str(library))
    handle.time_kernel.restype = handle.time_multiply_add.restype = ct.c_double
    handle.time_kernel.argtypes = [ct.c_void_p] * 12
    return handle


def seconds_per_multiply_add() -> float:
    """The core's peak, as the time for one vector instruction."""
    return float(min(loops().time_multiply_add() for _ in range(ROUNDS)))


def timer(form: Any, descriptor: Any, entry: Any, scalar_type: str) -> Callable[[int], float]:
    """Gives one kernel's seconds per call over some sweeps, on inputs that the form decides."""
    (kind, _, entity_cell), integral = entry
    rng = np.random.default_rng(0)
    sides = 2 if kind == "interior_facet" else 1
    places = [
        random_place(form.ufl_domain(), kind, entity_cell, sides == 2, rng) for _ in range(ENTITIES)
    ]
    values = [random_values(form, sides, scalar_type, (0.02, 0), rng) for _ in range(ENTITIES)]
    dtypes: tuple[Any, ...] = (np.finfo(scalar_type).dtype, np.intc, np.uint8)
    x, entities, permutations = (
        np.array([place[k] for place in places], dtype) for k, dtype in enumerate(dtypes)
    )
    w = np.array([pack(descriptor, dofs) for dofs, _ in values], scalar_type)
    c = np.array(values[0][1], scalar_type)
    tensor = np.zeros(tensor_size(form, descriptor, sides), scalar_type)

    def seconds(sweeps: int) -> float:
        total = loops().time_kernel(
            *(getattr(integral, scalar_type), sweeps, ENTITIES, tensor.ctypes.data, tensor.nbytes),
            *(w.ctypes.data, w[0].nbytes, c.ctypes.data, x.ctypes.data, x[0].nbytes),
            *(entities.ctypes.data, permutations.ctypes.data),
        )
        return float(total / (sweeps * ENTITIES))

    return seconds


def seconds_per_call(form: Any, descriptors: Sequence[Any], scalar_type: str) -> list[float]:
    """Each descriptor's best time, summed over its kernels. They take turns, so noise hits all."""
    timers = [[timer(form, d, entry, scalar_type) for entry in d.table()] for d in descriptors]
    sweeps = {t: 1 + int(SECONDS_PER_ROUND / ENTITIES / t(2)) for own in timers for t in own}
    rounds = [[sum(t(sweeps[t]) for t in own) for own in timers] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]
