"""A bilinear form on a DOLFINx mesh as a matrix-free operator."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import dolfinx
import numpy as np
import numpy.typing as npt
import scipy.sparse
import scipy.sparse.linalg

from gemcut import _core
from gemcut.dolfinx_mesh import BoundForm

Array = npt.NDArray[Any]


class Layout:
    """How a space's DoFs are shared among the ranks. Each has its own first, and then ghosts."""

    def __init__(self, space: Any, dtype: np.dtype[Any]) -> None:
        index_map, block = space.dofmap.index_map, space.dofmap.index_map_bs
        self.owned: int = block * index_map.size_local
        self.local: int = self.owned + block * index_map.num_ghosts
        self.total: int = block * index_map.size_global
        self._dtype = dtype
        self._vector = (
            dolfinx.la.vector(index_map, block, dtype) if index_map.comm.size > 1 else None
        )

    def with_ghosts(self, owned: Array) -> Array:
        """The entries, followed by their owners' values for the ghosts."""
        if self._vector is None:
            return np.ascontiguousarray(owned, self._dtype)
        self._vector.array[: self.owned] = owned
        self._vector.scatter_forward()
        return np.asarray(self._vector.array)

    def collect(self, compute: Callable[[Array], None], out: Array | None = None) -> Array:
        """The owned entries of what `compute` writes on each rank, summed over the ranks."""
        result = np.empty(self.owned, self._dtype) if out is None else out
        if self._vector is None:
            compute(result)
            return result
        compute(self._vector.array)
        self._vector.scatter_reverse(dolfinx.la.InsertMode.add)
        result[:] = self._vector.array[: self.owned]
        return result


class Operator(scipy.sparse.linalg.LinearOperator):  # type: ignore[misc]
    """The matrix that DOLFINx would assemble from `a` and `bcs`, without assembling it.

    Each call sees the form's functions and constants, and the mesh's coordinates, as they then are.
    Products run on the `target`, "host", "opencl" or "cuda"; all else runs on the host.
    Under MPI, vectors hold the entries that the rank owns, and all ranks make each call.
    """

    def __init__(
        self,
        a: Any,
        bcs: Sequence[Any] = (),
        target: str = "host",
        *,
        dtype: npt.DTypeLike | None = None,
        threads: int | None = None,
    ) -> None:
        bound = self._bound = BoundForm(a, list(bcs))
        mesh = bound.spaces[0].mesh
        self._comm = mesh.comm
        if dtype is None:
            complex_by_default = np.issubdtype(dolfinx.default_scalar_type, np.complexfloating)
            dtype = np.result_type(
                mesh.geometry.x,
                np.complex64 if complex_by_default else np.float32,
                *(values for _, _, values in bound.inputs),
            )
        if threads is None:
            threads = 0 if mesh.comm.size == 1 or "OMP_NUM_THREADS" in os.environ else 1
        self._rows, self._columns = (Layout(space, np.dtype(dtype)) for space in bound.spaces)
        super().__init__(dtype, (self._rows.owned, self._columns.owned))
        arrays = bound.domain, bound.rows, bound.columns, bound.inputs, np.zeros(1, dtype)
        self._arguments, self._target, self._threads = (bound.form, *arrays), target, threads
        if target != "host":
            _ = self._operator  # A target that is unknown or missing is refused at once.

    @functools.cached_property
    def _operator(self) -> _core.Operator:
        return _core.Operator(*self._arguments, self._target, self._threads)

    @functools.cached_property
    def _matrix(self) -> _core.Matrix:
        return _core.Matrix(*self._arguments, "host", self._threads)

    def _apply(self, x: Array, out: Array | None = None, *, transposed: bool = False) -> Array:
        source, result = (self._rows, self._columns) if transposed else (self._columns, self._rows)
        if np.iscomplexobj(x) and self.dtype.kind != "c":
            real, imaginary = (self._apply(v, transposed=transposed) for v in (x.real, x.imag))
            return np.asarray(np.add(real, 1j * imaginary, out=out))
        apply = self._operator.apply_transpose if transposed else self._operator.apply
        return result.collect(functools.partial(apply, source.with_ghosts(x.reshape(-1))), out)

    def _matvec(self, x: Array) -> Array:
        return self._apply(np.asarray(x))

    def _rmatvec(self, x: Array) -> Array:
        return self._apply(np.asarray(x).conj(), transposed=True).conj()

    def diagonal(self) -> Array:
        """The diagonal of the matrix."""
        return self._rows.collect(self._operator.diagonal)

    def assemble(self, out: Any = None) -> Any:
        """The matrix as a `scipy.sparse.csr_matrix`. `out` is an earlier result to overwrite.

        Under MPI it is this rank's term of the whole, with rows and columns for its ghosts too.
        """
        matrix = self._matrix
        if out is None:
            columns, starts = matrix.columns().copy(), matrix.row_starts().copy()
            parts = (np.empty(len(columns), self.dtype), columns, starts)
            out = scipy.sparse.csr_matrix(parts, shape=(self._rows.local, self._columns.local))
        elif getattr(out, "format", "") != "csr" or not matrix.has_pattern(out.indptr, out.indices):
            raise _core.Error("`out` does not have the pattern that assemble() gives")
        matrix.assemble(out.data)
        return out

    def stored_bytes(self) -> int:
        """The memory that the product keeps for maps, geometry and tangents on this rank."""
        return self._operator.stored_bytes()

    def petsc(self) -> Any:
        """A PETSc shell matrix that calls this operator."""
        from petsc4py import PETSc

        sizes = [(layout.owned, layout.total) for layout in (self._rows, self._columns)]
        return PETSc.Mat().createPython(sizes, self, comm=self._comm).setUp()

    def mult(self, _matrix: Any, x: Any, y: Any) -> None:
        """For PETSc."""
        self._apply(x.array_r, y.array_w)

    def multTranspose(self, _matrix: Any, x: Any, y: Any) -> None:
        """For PETSc."""
        self._apply(x.array_r, y.array_w, transposed=True)

    def getDiagonal(self, _matrix: Any, diagonal: Any) -> None:
        """For PETSc."""
        self._rows.collect(self._operator.diagonal, diagonal.array_w)
