"""Compares the operator with DOLFINx's matrix when the first rank has all the cells."""

import numpy as np
import ufl
from dolfinx import fem, graph, mesh
from dolfinx.fem.petsc import assemble_matrix
from mpi4py import MPI
from problem import boundary_dofs
from ufl import dS, ds, dx, inner

from gemcut.dolfinx import Operator


def all_on_the_first(_comm, _ranks, _cell_types, cells):
    return graph.adjacencylist(np.zeros((len(cells[0]) // 3, 1), np.int32))._cpp_object


domain = mesh.create_unit_square(MPI.COMM_WORLD, 2, 2, partitioner=all_on_the_first)
V = fem.functionspace(domain, ("Lagrange", 2, (2,)))
u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
w = fem.Function(V)
w.interpolate(lambda x: 1 + x[:2])
a = w[0] * inner(u, v) * dx + u[0] * v[1] * ds + inner(u("+"), v("-")) * dS
bc = fem.dirichletbc(w, boundary_dofs(domain, V, lambda x: x[0] < 0.1))

matrix = assemble_matrix(fem.form(a), [bc])
matrix.assemble()
op = Operator(a, [bc])
shell = op.petsc()
x = w.x.petsc_vec
assert (shell * x - matrix * x).norm() < 1e-13
assert (shell.getDiagonal() - matrix.getDiagonal()).norm() < 1e-13
assert op.assemble().shape == op.shape
