"""Meshes whose cells lie on each other in many ways."""

import basix.ufl
import numpy as np
from dolfinx import mesh
from mpi4py import MPI


def shuffled(cell, side=2, *, distortion=0.0, dtype=np.float64):
    """A unit square or cube whose vertices are numbered at random, and perhaps moved."""
    cell = mesh.CellType[cell] if isinstance(cell, str) else cell
    dimension = mesh.cell_dim(cell)
    make = {1: mesh.create_unit_interval, 2: mesh.create_unit_square, 3: mesh.create_unit_cube}
    tidy = make[dimension](MPI.COMM_SELF, *[side] * dimension, *[cell] * (dimension > 1))
    rng = np.random.default_rng(0)
    order = rng.permutation(len(tidy.geometry.x))
    cells = order[tidy.geometry.dofmaps[0]]
    points = tidy.geometry.x[np.argsort(order), :dimension]
    points += distortion / side * rng.uniform(-1, 1, points.shape)
    element = basix.ufl.element("P", cell.name, 1, shape=(dimension,), dtype=dtype)
    return mesh.create_mesh(MPI.COMM_SELF, cells, element, points.astype(dtype))
