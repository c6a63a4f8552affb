"""A form file, for the installed command to compile."""

import basix.ufl
import ufl

mesh = ufl.Mesh(basix.ufl.element("Lagrange", "triangle", 1, shape=(2,)))
V = ufl.FunctionSpace(mesh, basix.ufl.element("Lagrange", "triangle", 1))
a = ufl.inner(ufl.TrialFunction(V), ufl.TestFunction(V)) * ufl.dx
