"""A neo-Hookean block that sags, by Newton's method, and its stress."""

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import NonlinearProblem
from mpi4py import MPI
from problem import LU, bent, boundary_dofs, save
from ufl import det, dx, grad, inner, ln

domain = bent(mesh.create_unit_cube(MPI.COMM_WORLD, 3, 2, 2))
V = fem.functionspace(domain, ("Lagrange", 1, (3,)))
u, v = fem.Function(V), ufl.TestFunction(V)
F = ufl.variable(ufl.Identity(3) + grad(u))
stress = ufl.diff((inner(F, F) - 3) / 2 - ln(det(F)) + 2 * ln(det(F)) ** 2, F)
residual = (inner(stress, grad(v)) - inner(fem.Constant(domain, (0.0, 0.0, -0.3)), v)) * dx
bc = fem.dirichletbc(np.zeros(3), boundary_dofs(domain, V, lambda x: np.isclose(x[0], 0)), V)
options = LU | {"snes_rtol": 1e-12, "snes_error_if_not_converged": True}
problem = NonlinearProblem(residual, u, bcs=[bc], petsc_options=options, petsc_options_prefix="p")
problem.solve()
values = fem.Function(fem.functionspace(domain, ("DG", 0, (3, 3))))
values.interpolate(fem.Expression(stress, values.function_space.element.interpolation_points))
save(u.x.array, values.x.array, [problem.solver.getIterationNumber()])
