"""gemcut.einsum. The core does the work; this converts what is not already one of its arrays."""

from functools import cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from gemcut._core import Einsum

_engine_for = cache(Einsum)


def einsum(subscripts: Any, *arrays: Any, target: str = "host") -> Any:
    """As `numpy.einsum`, by a compiled kernel. `target` is "host", "opencl" or "cuda".

    The result is always a new array, or a scalar.
    """
    engine = _engine_for(target)
    if not isinstance(subscripts, str):
        subscripts, arrays = _as_text(subscripts, arrays)
    if not subscripts.isascii():  # The core names the fault, but takes no lone surrogate.
        subscripts = subscripts.encode(errors="replace").decode()
    result = engine.run(subscripts, arrays)
    if result is not None:
        return result
    operands = [np.asarray(array) for array in arrays]
    dtype = np.result_type(*operands)
    working = _working_dtype(dtype)
    converted = tuple(np.require(operand, working, "A") for operand in operands)
    # An entry of a structured array may be aligned, and yet its stride not be whole entries.
    converted = tuple(a.copy() if any(s % a.itemsize for s in a.strides) else a for a in converted)
    return engine.run(subscripts, converted).astype(dtype, copy=False)  # type: ignore[attr-defined]


def _working_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The core's dtype in which to compute. Narrow integers wrap to the same result afterwards."""
    if dtype.kind in "iu":
        return np.dtype(np.int64 if dtype.itemsize == 8 else np.int32)
    if dtype.char == "e":
        return np.dtype(np.float32)
    if dtype.char in "?fdFD":
        return np.dtype(dtype.char)
    raise TypeError(f"einsum(): cannot compute with the dtype {dtype}")


def _as_text(first: Any, rest: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    """NumPy's other spellings: bytes, or each operand followed by a list of its axes."""
    if isinstance(first, bytes):
        return first.decode("latin-1"), rest
    letters = dict(enumerate(ascii_uppercase + ascii_lowercase))
    items = (first, *rest)

    def spell(axes: Any) -> str:
        if any(axis is not ... and axis not in letters for axis in axes):
            raise ValueError(f"einsum(): {axes} must hold only ... and numbers from 0 to 51")
        return "".join("..." if axis is ... else letters[axis] for axis in axes)

    text = ",".join(spell(axes) for axes in items[1::2])
    return text + ("->" + spell(items[-1]) if len(items) % 2 else ""), items[0:-1:2]
