"""Forms of other equations and elements than the suite's, to check that its gains carry over."""

from collections.abc import Callable
from typing import Any

import ufl
from models import Domain, action, element, jacobian, maxwell, poisson
from ufl import avg, conditional, div, dot, grad, inner, jump, sym, tr


def stokes(d: Any) -> Any:
    """Taylor-Hood, with a viscosity that varies."""
    space = d.space(d.vector(2), d.scalar(1))
    (u, p), (v, q) = ufl.TrialFunctions(space), ufl.TestFunctions(space)
    viscosity = ufl.exp(d.field(d.scalar(1)))
    viscous = 2 * viscosity * inner(sym(grad(u)), sym(grad(v)))
    return (viscous - inner(p, div(v)) - inner(div(u), q)) * d.dx


def p_laplace(d: Any) -> Any:
    """The Jacobian of the regularised p-Laplacian, with p = 3.4."""
    u = d.field(d.scalar(3))
    v = ufl.TestFunction(u.ufl_function_space())
    return jacobian((1e-3 + dot(grad(u), grad(u))) ** 0.7 * inner(grad(u), grad(v)) * d.dx)


def saint_venant(d: Any) -> Any:
    """The Jacobian of a Saint Venant-Kirchhoff solid."""
    u = d.field(d.vector(1))
    mu, lam = d.constants(2)
    deformation = ufl.Identity(d.dim) + grad(u)
    strain = (deformation.T * deformation - ufl.Identity(d.dim)) / 2
    energy = lam / 2 * tr(strain) ** 2 + mu * tr(strain * strain)
    return jacobian(ufl.derivative(energy * d.dx, u))


def upwind(d: Any) -> Any:
    """The facet term of DG advection."""
    u, v = d.arguments(element("DG", d.cell, 3))
    speed = dot(d.field(d.vector(1)), ufl.FacetNormal(d.mesh))
    return inner(jump(conditional(speed > 0, speed, 0) * u), jump(v)) * d.dS


def biharmonic(d: Any) -> Any:
    """The facet terms of the C0 interior penalty method."""
    u, v = d.arguments(d.scalar(3))
    n, h = ufl.FacetNormal(d.mesh), avg(ufl.CellDiameter(d.mesh))
    slope_u, slope_v = jump(grad(u), n), jump(grad(v), n)
    consistency = inner(avg(div(grad(u))), slope_v) + inner(slope_u, avg(div(grad(v))))
    return (8 / h * inner(slope_u, slope_v) - consistency) * d.dS


def hellinger_reissner(d: Any) -> Any:
    """The compliance term for a stress in the Hellan-Herrmann-Johnson element."""
    sigma, tau = d.arguments(element("HHJ", d.cell, 2))
    (nu,) = d.constants(1)
    return (inner(sigma, tau) - nu * inner(tr(sigma), tr(tau))) * d.dx


def laplace_beltrami(d: Any) -> Any:
    """A screened Laplacian on a curved surface."""
    u, v = d.arguments(d.scalar(3))
    return (inner(grad(u), grad(v)) + inner(u, v)) * d.dx


def shallow_water(d: Any) -> Any:
    """The cell residual of the shallow water equations, with bottom friction."""
    state = d.field(d.scalar(2), d.vector(2))
    (eta, m), (q, v) = ufl.split(state), ufl.TestFunctions(state.ufl_function_space())
    h = 1 + eta
    flux = ufl.outer(m, m) / h + 4.9 * h**2 * ufl.Identity(d.dim)
    friction = 0.01 * ufl.sqrt(dot(m, m) + 1e-8) * m / h ** (7 / 3)
    return (inner(friction, v) - inner(flux, grad(v)) - inner(m, grad(q))) * d.dx


CASES: dict[str, Callable[[], Any]] = {
    "stokes_p2_tri": lambda: stokes(Domain("triangle")),
    "p_laplace_p3_tet_jacobian": lambda: p_laplace(Domain("tetrahedron")),
    "saint_venant_p1_tet_jacobian": lambda: saint_venant(Domain("tetrahedron")),
    "upwind_dg3_tri": lambda: upwind(Domain("triangle")),
    "biharmonic_p3_tri": lambda: biharmonic(Domain("triangle")),
    "compliance_hhj2_tri": lambda: hellinger_reissner(Domain("triangle")),
    "laplace_beltrami_p3_curved_tri": lambda: laplace_beltrami(
        Domain("triangle", geometry=2, gdim=3)
    ),
    "shallow_water_q2_quad_residual": lambda: shallow_water(Domain("quadrilateral", quadrature=7)),
    "poisson_p3_prism": lambda: poisson(Domain("prism", quadrature=7), 3),
    "maxwell_n4_hex_action": lambda: action(maxwell(Domain("hexahedron", quadrature=9), 4)),
}
