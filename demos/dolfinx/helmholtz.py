"""-div(grad(u)) + k u = f with a given flux, for a solution that the space holds."""

import basix.ufl
import ufl
from ufl import div, dot, ds, dx, grad, inner

mesh = ufl.Mesh(basix.ufl.element("Lagrange", "triangle", 1, shape=(2,)))
V = ufl.FunctionSpace(mesh, basix.ufl.element("Lagrange", "triangle", 2))
u, v = ufl.TrialFunction(V), ufl.TestFunction(V)
k = ufl.Constant(mesh)
solution = ufl.Coefficient(V)

x, y = ufl.SpatialCoordinate(mesh)
exact = 1 + x**2 + 3 * x * y
flux = dot(grad(exact), ufl.FacetNormal(mesh))

a = inner(grad(u), grad(v)) * dx + k * u * v * dx
L = (k * exact - div(grad(exact))) * v * dx + flux * v * ds
M = (solution - exact) ** 2 * dx
