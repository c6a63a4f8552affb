"""Upwind discontinuous Galerkin on hexahedra, with a wind in an H(div) space."""

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from problem import LU, bent, save
from ufl import dot, dS, ds, dx, grad, jump

domain = bent(mesh.create_unit_cube(MPI.COMM_WORLD, 3, 2, 2, mesh.CellType.hexahedron))
V = fem.functionspace(domain, ("DG", 1))
wind = fem.Function(fem.functionspace(domain, ("RT", 2)))
wind.interpolate(lambda x: np.array([1 + x[1] * x[2], 0.3 + x[0], 0.2 - x[1]]))
u, v, x = ufl.TrialFunction(V), ufl.TestFunction(V), ufl.SpatialCoordinate(domain)
outflow = ufl.max_value(dot(wind, ufl.FacetNormal(domain)), 0)
a = u * (v - dot(wind, grad(v))) * dx + jump(outflow * u) * jump(v) * dS + outflow * u * v * ds
L = ufl.sin(4 * x[1] + x[2]) * v * dx
save(LinearProblem(a, L, petsc_options=LU, petsc_options_prefix="p").solve().x.array)
