"""A plane wave with an absorbing boundary. SciPy solves it, since PETSc may be built for reals."""

import numpy as np
import scipy.sparse.linalg
import ufl
from dolfinx import fem, mesh
from mpi4py import MPI
from problem import bent, save
from ufl import dot, ds, dx, grad, inner

domain = bent(mesh.create_unit_square(MPI.COMM_WORLD, 6, 5))
V = fem.functionspace(domain, ("Lagrange", 3))
u, v, x = ufl.TrialFunction(V), ufl.TestFunction(V), ufl.SpatialCoordinate(domain)
k = fem.Constant(domain, np.complex128(6 + 0.5j))
wave = ufl.exp(1j * k * (0.6 * x[0] + 0.8 * x[1]))
a = (inner(grad(u), grad(v)) - k**2 * inner(u, v)) * dx - 1j * k * inner(u, v) * ds
L = inner(dot(grad(wave), ufl.FacetNormal(domain)) - 1j * k * wave, v) * ds
A = fem.assemble_matrix(fem.form(a, dtype=np.complex128))
b = fem.assemble_vector(fem.form(L, dtype=np.complex128))


def numbering(index_map):
    count = index_map.size_local + index_map.num_ghosts
    return index_map.local_to_global(np.arange(count, dtype=np.int32))


size, local = V.dofmap.index_map.size_global, A.to_scipy(ghosted=True).tocoo()
positions = numbering(A.index_map(0))[local.row], numbering(A.index_map(1))[local.col]
matrix = scipy.sparse.csc_array((local.data, positions), shape=(size, size))
load = np.zeros(size, complex)
load[numbering(b.index_map)] = b.array
save(scipy.sparse.linalg.spsolve(domain.comm.allreduce(matrix), domain.comm.allreduce(load)))
