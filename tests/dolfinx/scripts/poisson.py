"""Cubic elements on tetrahedra, with a Robin condition on a marked part of the boundary."""

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from problem import LU, bent, boundary_dofs, save
from ufl import dx, grad, inner

domain = bent(mesh.create_unit_cube(MPI.COMM_WORLD, 3, 2, 2))
V = fem.functionspace(domain, ("Lagrange", 3))
top = mesh.locate_entities_boundary(domain, 2, lambda x: np.isclose(x[2], 1))
ds = ufl.Measure("ds", domain, subdomain_data=mesh.meshtags(domain, 2, top, 7))
u, v, x = ufl.TrialFunction(V), ufl.TestFunction(V), ufl.SpatialCoordinate(domain)
a = inner(grad(u), grad(v)) * dx + fem.Constant(domain, 3.0) * u * v * ds(7)
L = ufl.exp(5 * x[0] * x[1]) * v * dx + ufl.sin(5 * x[0]) * v * ds
bc = fem.dirichletbc(0.0, boundary_dofs(domain, V, lambda x: np.isclose(x[2], 0)), V)
solution = LinearProblem(a, L, bcs=[bc], petsc_options=LU, petsc_options_prefix="p").solve()
save(solution.x.array, [fem.assemble_scalar(fem.form(solution**2 * dx))])
