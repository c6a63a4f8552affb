"""The meshes and the forms of the benchmark of operators."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import basix
import basix.ufl
import numpy as np
import ufl
from dolfinx import fem, mesh
from mpi4py import MPI
from ufl import avg, curl, dS, dx, grad, inner, jump, sym, tr


@lru_cache(maxsize=1)
def cube(cell: str, side: int, tensor_order: bool = False) -> Any:
    """A bent unit cube, whose cells differ. FFCx factorises sums only with `tensor_order`."""
    result = mesh.create_unit_cube(MPI.COMM_SELF, side, side, side, mesh.CellType[cell])
    x = result.geometry.x
    x += 0.05 * np.sin(np.pi * np.roll(x, 1, axis=1)) * np.sin(2 * np.pi * np.roll(x, 2, axis=1))
    if not tensor_order:
        return result
    element = in_tensor_order(1, (3,))
    cells = result.geometry.dofmaps[0][:, np.argsort(element.basix_element.dof_ordering)]
    return mesh.create_mesh(MPI.COMM_SELF, cells.astype(np.int64), element, x)


def in_tensor_order(degree: int, shape: tuple[int, ...]) -> Any:
    """A blocked Lagrange element on hexahedra, with its DoFs in the order of a tensor product."""
    family, variant = basix.ElementFamily.P, basix.LagrangeVariant.gll_warped
    scalar = basix.create_tp_element(family, basix.CellType.hexahedron, degree, variant)
    return basix.ufl.blocked_element(basix.ufl.wrap_element(scalar), shape)


def lagrange(cell: str, degree: int, dofs: float, shape: tuple[int, ...] = ()) -> Any:
    """A space with about this many DoFs."""
    side = round(((dofs / np.prod(shape)) ** (1 / 3) - 1) / degree)
    return fem.functionspace(cube(cell, side), ("P", degree, shape))


def bake_off(name: str, degree: int) -> tuple[bool, int, str]:
    """Whether it is a Laplace operator, and the degree and the scheme of its rule."""
    if name == "BP5":
        return True, 2 * degree - 1, "GLL"
    return name != "BP1", 2 * degree - 2 if name == "tetrahedra" else 2 * degree + 3, "default"


def mass_or_laplace(space: Any, laplace: bool, degree: int, scheme: str = "default") -> Any:
    """With the given rule."""
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    measure = dx(metadata={"quadrature_degree": degree, "quadrature_rule": scheme})
    return (inner(grad(u), grad(v)) if laplace else u * v) * measure


def poisson(space: Any) -> Any:
    """With the rule that UFL estimates."""
    return inner(grad(ufl.TrialFunction(space)), grad(ufl.TestFunction(space))) * dx


def elasticity(space: Any, measure: Any = dx) -> Any:
    """With constants for the material."""
    mu, lame = fem.Constant(space.mesh, 1.0), fem.Constant(space.mesh, 1.25)
    e, f = sym(grad(ufl.TrialFunction(space))), sym(grad(ufl.TestFunction(space)))
    return (2 * mu * inner(e, f) + lame * tr(e) * tr(f)) * measure


def neo_hookean(space: Any) -> Any:
    """The Jacobian at a smooth displacement."""
    u = fem.Function(space)
    u.interpolate(lambda x: 0.05 * np.sin(3 * x))
    deformation = ufl.Identity(3) + grad(u)
    log_volume = ufl.ln(ufl.det(deformation))
    energy = inner(deformation, deformation) / 2 - log_volume + 5 * log_volume**2
    degree = 2 * space.ufl_element().degree
    return ufl.derivative(ufl.derivative(energy * dx(degree=degree), u), u)


def q2_elasticity(dofs: float) -> Any:
    """On elements that FFCx can factorise."""
    domain = cube("hexahedron", round(((dofs / 3) ** (1 / 3) - 1) / 2), tensor_order=True)
    return elasticity(fem.functionspace(domain, in_tensor_order(2, (3,))), dx(degree=5))


def maxwell(dofs: float) -> Any:
    """With Nédélec's elements, whose DoFs are transformed."""
    space = fem.functionspace(cube("tetrahedron", round((dofs / 39) ** (1 / 3))), ("N1curl", 2))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    return (inner(curl(u), curl(v)) - 4 * inner(u, v)) * dx


def interior_penalty(dofs: float, cell: str = "tetrahedron", degree: int = 2) -> Any:
    """With Nitsche's terms on the boundary."""
    each = fem.functionspace(cube(cell, 1), ("DG", degree)).dofmap.list.size
    domain = cube(cell, round((dofs / each) ** (1 / 3)))
    space = fem.functionspace(domain, ("DG", degree))
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    n, h = ufl.FacetNormal(domain), ufl.CellDiameter(domain)
    fluxes = inner(avg(grad(u)), jump(v, n)) + inner(jump(u, n), avg(grad(v)))
    outer = 40 / h * u * v - inner(grad(u), n) * v - u * inner(grad(v), n)
    return poisson(space) + (40 / avg(h) * jump(u) * jump(v) - fluxes) * dS + outer * ufl.ds


Case = Callable[[float], Any]

ACTIONS: dict[str, Case] = {
    "Elasticity, Q2 hexahedra": q2_elasticity,
    "neo-Hookean Jacobian, P2": lambda dofs: neo_hookean(lagrange("tetrahedron", 2, dofs, (3,))),
    "Maxwell, Nédélec 2": maxwell,
    "Interior penalty, P2": interior_penalty,
}


def on_tetrahedra(make: Callable[[Any], Any], degree: int, shape: tuple[int, ...]) -> Case:
    """A form in a Lagrange space."""
    return lambda dofs: make(lagrange("tetrahedron", degree, dofs, shape))


MATRICES: dict[str, Case] = {
    f"{name}, P{degree}": on_tetrahedra(make, degree, shape)
    for degree in (1, 2)
    for name, make, shape in (
        ("Poisson", poisson, ()),
        ("Elasticity", elasticity, (3,)),
        ("neo-Hookean Jacobian", neo_hookean, (3,)),
    )
}
