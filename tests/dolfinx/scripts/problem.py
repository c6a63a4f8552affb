"""What the scripts share. None of them knows which compiler DOLFINx uses."""

import sys

import numpy as np
from dolfinx import fem, mesh
from mpi4py import MPI

LU = {
    "ksp_type": "preonly",
    "pc_type": "lu",
    "pc_factor_mat_solver_type": "mumps",
    "ksp_error_if_not_converged": True,
}


def bent(domain):
    """The mesh with its inner nodes moved, so that no two cells are alike."""
    x = domain.geometry.x
    x[:, 0] += 0.05 * np.sin(np.pi * x[:, 0]) * np.cos(3 * x[:, 1])
    return domain


def boundary_dofs(domain, spaces, where=lambda x: np.full(x.shape[1], True)):
    dim = domain.topology.dim - 1
    facets = mesh.locate_entities_boundary(domain, dim, where)
    return fem.locate_dofs_topological(spaces, dim, facets)


def save(*arrays):
    """Writes every rank's values to the file that the command line names."""
    parts = MPI.COMM_WORLD.gather(np.concatenate(arrays))
    if parts:
        np.save(sys.argv[1], np.concatenate(parts))
