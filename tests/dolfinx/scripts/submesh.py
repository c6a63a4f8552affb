"""A boundary condition by a multiplier on the boundary's mesh, and a field on half of the cells."""

import numpy as np
import ufl
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI
from problem import LU, bent, save
from ufl import grad, inner

domain = bent(mesh.create_unit_cube(MPI.COMM_WORLD, 2, 2, 2))
facets = mesh.locate_entities_boundary(domain, 2, lambda x: np.isclose(x[2], 0))
cells = mesh.locate_entities(domain, 3, lambda x: x[1] < 0.51)
floor, floor_map = mesh.create_submesh(domain, 2, facets)[:2]
half, half_map = mesh.create_submesh(domain, 3, cells)[:2]
ds = ufl.Measure("ds", domain, subdomain_data=mesh.meshtags(domain, 2, facets, 1))
dx = ufl.Measure("dx", domain, subdomain_data=mesh.meshtags(domain, 3, cells, 1))

source = fem.Function(fem.functionspace(half, ("Lagrange", 2)))
source.interpolate(lambda x: 1 + x[0] * x[2])
W = ufl.MixedFunctionSpace(*(fem.functionspace(m, ("Lagrange", 2)) for m in (domain, floor)))
(u, multiplier), (v, mu) = ufl.TrialFunctions(W), ufl.TestFunctions(W)
x = ufl.SpatialCoordinate(domain)
a = inner(grad(u), grad(v)) * dx + (multiplier * v + u * mu) * ds(1)
L = source * v * dx(1) + ufl.sin(3 * x[0] + x[1]) * mu * ds(1)
problem = LinearProblem(
    ufl.extract_blocks(a),
    ufl.extract_blocks(L),
    entity_maps=[floor_map, half_map],
    petsc_options=LU,
    petsc_options_prefix="p",
)
save(*(part.x.array for part in problem.solve()))
