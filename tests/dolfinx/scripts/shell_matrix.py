"""Solves with the operator as a PETSc shell matrix, and saves the solution with its points."""

import sys

import numpy as np
import ufl
from dolfinx import fem, la, mesh
from mpi4py import MPI
from petsc4py import PETSc
from problem import bent, boundary_dofs
from ufl import dS, dx, grad, inner, jump

from gemcut.dolfinx import Operator

ghosts = mesh.GhostMode.shared_facet
domain = bent(mesh.create_unit_cube(MPI.COMM_WORLD, 4, 3, 2, ghost_mode=ghosts))
V = fem.functionspace(domain, ("Lagrange", 3))
u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
kappa = fem.Function(V)
kappa.interpolate(lambda x: 1 + x[0] * x[1])
a = (kappa * inner(grad(u), grad(v)) + u.dx(0) * v) * dx + u * v * ufl.ds
a += 1e-3 * inner(jump(grad(u)), jump(grad(v))) * dS
bc = fem.dirichletbc(0.0, boundary_dofs(domain, V, lambda x: np.isclose(x[2], 0)), V)

owned = V.dofmap.index_map.size_local
load = fem.assemble_vector(fem.form(kappa * v * dx))
load.scatter_reverse(la.InsertMode.add)

if sys.argv[2] == "shell":
    matrix = Operator(a, [bc]).petsc()
else:
    from dolfinx.fem.petsc import assemble_matrix

    matrix = assemble_matrix(fem.form(a), [bc])
    matrix.assemble()
solution, b = matrix.createVecs()
b.array[:] = load.array[:owned]
solver = PETSc.KSP().create(domain.comm)
solver.setOperators(matrix)
solver.setType("bicg")  # It multiplies by the transpose too.
solver.getPC().setType("jacobi")
solver.setTolerances(rtol=1e-13)
solver.solve(b, solution)
assert solver.getConvergedReason() > 0

columns = V.tabulate_dof_coordinates()[:owned], solution.array, matrix.getDiagonal().array
if parts := domain.comm.gather(np.column_stack(columns)):
    rows = np.concatenate(parts)
    np.save(sys.argv[1], rows[np.argsort(rows[:, :3] @ [1, np.e, np.pi**2])])
