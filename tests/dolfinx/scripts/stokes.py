"""Taylor-Hood elements in a channel, as a system of blocks."""

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from problem import LU, bent, boundary_dofs, save
from ufl import div, dx, grad, inner, sym

domain = bent(mesh.create_unit_square(MPI.COMM_WORLD, 5, 4, mesh.CellType.quadrilateral))
V, Q = fem.functionspace(domain, ("Q", 2, (2,))), fem.functionspace(domain, ("Q", 1))
W = ufl.MixedFunctionSpace(V, Q)
(u, p), (v, q) = ufl.TrialFunctions(W), ufl.TestFunctions(W)
a = (2 * inner(sym(grad(u)), sym(grad(v))) - p * div(v) - div(u) * q) * dx
L = (inner(fem.Constant(domain, (0.0, -1.0)), v) + fem.Constant(domain, 0.0) * q) * dx
y = ufl.SpatialCoordinate(domain)[1]
inflow = fem.Function(V)
inflow.interpolate(fem.Expression(ufl.as_vector([y * (1 - y), 0]), V.element.interpolation_points))
walls = boundary_dofs(domain, V, lambda x: (x[0] < 1e-9) | np.isclose(x[1] * (1 - x[1]), 0))
problem = LinearProblem(
    ufl.extract_blocks(a),
    ufl.extract_blocks(L),
    bcs=[fem.dirichletbc(inflow, walls)],
    petsc_options=LU,
    petsc_options_prefix="p",
)
save(*(part.x.array for part in problem.solve()))
