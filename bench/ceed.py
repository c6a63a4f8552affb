"""libCEED's mass and Laplace operators on a DOLFINx space.

The library is the one in `$CEED_DIR` if that is set, and otherwise the one in its makers' wheel.
"""

import ctypes as ct
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import basix
import numpy as np
from with_dolfinx import ROOT

BACK_ENDS = [f"/cpu/self/{a}/{b}" for a in ("avx", "opt") for b in ("blocked", "serial")]


class Space(ct.Structure):
    """As in ceed.c."""

    _fields_ = [(name, ct.c_int) for name in ("per_cell", "per_axis", "count")] + [
        (name, ct.c_void_p) for name in ("cells", "values", "gradients", "points")
    ]


@cache
def library() -> Any:
    """ceed.c, whose functions at the points are built for this processor."""
    folder = ROOT / "build" / "ceed"
    prefix = Path(os.environ.get("CEED_DIR", folder / "libceed"))
    if not prefix.exists():
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        # Later releases have no wheel.
        wheel = ["--only-binary=:all:", "--python-version=3.11", "libceed==0.12.0"]
        subprocess.run([*install, str(folder), *wheel], check=True)
    folder.mkdir(exist_ok=True)
    flags = ["-std=gnu23", "-O3", "-march=native", "-fopenmp-simd", "-shared", "-fPIC"]
    flags.append(f"-I{prefix}/include")
    link = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lceed", "-o", str(folder / "peer.so")]
    subprocess.run(["cc", *flags, str(Path(__file__).with_name("ceed.c")), *link], check=True)
    handle = ct.CDLL(str(folder / "peer.so"))
    handle.peer_create.restype = ct.c_void_p
    return handle


def address(array: Any) -> ct.c_void_p:
    """Where a NumPy array's entries are."""
    return ct.c_void_p(array.ctypes.data)


class Peer:
    """`laplace` picks the operator, and `degree` and `scheme` the quadrature rule."""

    def __init__(self, space: Any, back_end: str, laplace: bool, degree: int, scheme: str) -> None:
        geometry, cell = space.mesh.geometry, space.mesh.basix_cell()
        lobatto = scheme == "GLL"
        kind = basix.QuadratureType.gll if lobatto else basix.QuadratureType.default
        points, weights = basix.make_quadrature(cell, degree, kind)
        is_box = cell == basix.CellType.hexahedron
        kept: list[Any] = []

        def describe(element: Any, cells: Any, count: int) -> Space:
            if is_box:
                kept.append(np.ascontiguousarray(cells[:, np.lexsort(element.points.round(9).T)]))
                return Space(element.dim, element.degree + 1, count, address(kept[-1]))
            table = element.tabulate(1, points)
            kept.extend(map(np.ascontiguousarray, (cells, table[0], table[1:], points)))
            return Space(element.dim, 0, count, *map(address, kept[-4:]))

        dofs = describe(space.element.basix_element, space.dofmap.list, space.dofmap.list.max() + 1)
        linear = basix.create_element(basix.ElementFamily.P, cell, 1)
        nodes = describe(linear, geometry.dofmaps[0], len(geometry.x))
        by_axis = np.ascontiguousarray(geometry.x.T)
        count = round(len(weights) ** (1 / 3)) if is_box else len(weights)
        self._handle = ct.c_void_p(
            library().peer_create(
                *(back_end.encode(), laplace, len(space.dofmap.list), ct.byref(dofs)),
                *(ct.byref(nodes), address(by_axis), count, lobatto, address(weights)),
            )
        )

    def apply(self, x: Any, y: Any) -> None:
        """Overwrites `y` with the product."""
        library().peer_apply(self._handle, address(x), address(y))

    def __del__(self) -> None:
        """Frees libCEED's objects."""
        library().peer_destroy(self._handle)
