"""Forms over every kind of integral, rule, mesh and geometric quantity."""

import basix
import numpy as np
import ufl
from basix.ufl import element
from models import Domain, interior_penalty, nitsche
from sweep_elements import wave
from ufl import avg, dot, grad, inner, jump, sin

FACETS = {
    "triangle": "interval",
    "quadrilateral": "interval",
    "tetrahedron": "triangle",
    "hexahedron": "quadrilateral",
}


def integral_types(cell, geometry=1, gdim=None):
    """With estimated degrees, which depend on the measure of each kind of entity."""
    d = Domain(cell, geometry=geometry, gdim=gdim)
    (u, v), w = d.arguments(d.scalar(1)), d.field(d.scalar(2))
    measures = {"cell": d.dx, "facet": d.ds, "vertex": d.dP, "ridge": d.dr}
    if cell == "interval":
        del measures["ridge"]
    if cell == "pyramid":  # FFCx has no ridges there, and gradients are singular at the apex.
        del measures["ridge"], measures["vertex"]
    cases = {}
    for name, measure in measures.items():
        cases[f"{name} functional"] = ufl.exp(w) * measure
        cases[f"{name} vector"] = inner(grad(w), grad(v)) * measure
        cases[f"{name} matrix"] = wave(d) * inner(u, v) * measure
    if cell not in ("prism", "pyramid"):
        cases["normal"] = inner(dot(grad(w), d.n), v) * d.ds
        cases["two sides"] = inner(sin(w("-")) * jump(u), avg(v)) * d.dS
        cases["two normals"] = inner(jump(grad(w), d.n), v("-")) * d.dS
    return cases


def restrictions(cell):
    d = Domain(cell, quadrature=3)
    dg, flux = element("DG", cell, 1), element("RT", cell, 1)
    (u, v), w, z, (k,) = d.arguments(dg), d.field(dg), d.field(d.scalar(1)), d.constants(1)
    (sigma, p), (tau, q) = (ufl.split(f) for f in d.arguments(flux, dg))
    wind = dot(d.field(d.vector(1)), d.n)
    upwind = ufl.conditional(ufl.real(wind("+")) > 0, u("+"), u("-"))
    return {
        "plus only": inner(w("+") * u("+"), v("+")) * d.dS,
        "plus on the boundary": inner(w("+") * u, v("+")) * d.ds,
        "minus only": inner(w("-") * u("-"), v("-")) * d.dS,
        "across": inner(grad(u("+")), grad(v)("-")) * d.dS,
        "continuous, unrestricted": inner(k * z * wave(d), jump(v)) * d.dS,
        "of an expression": inner((sin(w * z) * k)("-"), v("+")) * d.dS,
        "functional": jump(w) ** 2 * avg(z) * d.dS,
        "upwind": inner(wind("+") * upwind, jump(v)) * d.dS,
        "mixed": (inner(jump(sigma, d.n), avg(q)) + inner(jump(p, d.n), avg(tau))) * d.dS,
        "derivative": ufl.derivative(inner(jump(w**3), avg(v * z)) * d.dS, w),
        "interior penalty": interior_penalty(d, 1),
        "nitsche": nitsche(d, 1),
    }


def subdomains():
    d = Domain("triangle")
    v, f, g, h = d.arguments(d.scalar(1))[1], *(d.field(d.scalar(k)) for k in (1, 2, 1))
    a, b, c = (inner(sin(w), v) for w in (f, g, h))
    both = inner(jump(f), avg(v))
    scalar, matrix = ufl.Constant(d.mesh), ufl.Constant(d.mesh, (2, 3))
    return {
        "descending": a * d.dx(7) + b * d.dx(2) + c * d.dx(0),
        "and everywhere": a * d.dx + b * d.dx(1),
        "tuples": a * d.dx((1, 2)) + b * d.dx((2, 3)),
        "one integrand": a * d.ds(1) + a * d.ds(4) + a * d.ds,
        "twice": a * d.dx(1) + a * d.dx(1),
        "numpy id": a * d.dx(np.int32(3)),
        "all types": a * d.dx + b * d.ds(1) + both * d.dS(2) + c * d.dP(3) + a * d.dr(4),
        "sum of measures": a * (d.dx(1) + d.ds(2)),
        "dropped coefficient": ufl.derivative((f + g * h) * d.dx, g, ufl.conj(v)),
        "dropped constant": ufl.derivative((scalar + matrix[1, 2] * g) * d.dx, g, ufl.conj(v)),
        "constant only": scalar * matrix[1, 0] * d.dx,
        "volume": 1 * d.dx + 2 * d.ds,
    }


def rules(cell):
    d = Domain(cell)
    (u, v), w = d.arguments(d.scalar(1)), d.field(d.scalar(2))
    f, g = inner(wave(d), v), inner(ufl.exp(w), v)
    points, weights = basix.make_quadrature(basix.CellType[cell], 2)

    def custom(points, weights):
        parts = {"quadrature_points": points, "quadrature_weights": weights}
        return {"quadrature_rule": "custom"} | parts

    cases = {f"degree {k}": f * d.dx(degree=k) for k in (-1, 0, 1, 2, 5)}
    cases["two degrees"] = f * d.dx(degree=2) + g * d.dx(degree=4)
    cases["given and estimated"] = f * d.dx(degree=3) + g * d.dx
    cases["estimated together"] = f * d.dx + g * w * d.dx
    cases["estimated apart"] = f * d.dx(1) + g * w * d.dx
    cases["gauss-jacobi"] = f * d.dx(degree=3, scheme="Gauss-Jacobi")
    cases["lumped"] = w * inner(u, v) * d.dx(degree=1, scheme="vertex")
    cases["custom"] = f * d.dx(metadata=custom(0.7 * points, 2 * weights))
    if cell in ("interval", "quadrilateral", "hexahedron"):
        cases["gll"] = f * d.dx(scheme="GLL")
    if cell in FACETS:
        points, weights = basix.make_quadrature(basix.CellType[FACETS[cell]], 2)
        cases["facet vertices"] = f * d.ds(degree=1, scheme="vertex")
        cases["facet custom"] = f * d.ds(metadata=custom(0.7 * points, weights))
        across = inner(w("-"), v("+"))
        cases["interior custom"] = across * d.dS(metadata=custom(0.7 * points, weights))
    return cases


def submeshes(cell):
    d = Domain(cell, quadrature=3)
    twin, facets = Domain(cell), Domain(FACETS[cell], gdim=d.dim)
    u, v = d.arguments(d.scalar(2))
    f, (p, q) = twin.field(twin.scalar(2)), twin.arguments(twin.scalar(1))
    g, (lam, mu) = facets.field(facets.scalar(2)), facets.arguments(facets.vector(1))
    meeting = ufl.Measure("ds", d.mesh, intersect_measures=(facets.dx,))
    cases = {
        "cells: coefficient": f * inner(u, v) * d.dx,
        "cells: gradients": inner(grad(p), grad(v)) * d.dx,
        "cells: on facets": inner(f * dot(grad(u), d.n), q) * d.ds,
        "cells: interior facets": inner(f("-") * u("+"), q("-")) * d.dS,
        "cells: coordinate": inner(twin.x[0], v) * d.dx,
        "facets: coefficient": inner(sin(g), v) * d.ds,
        "facets: test": inner(grad(u), mu) * d.ds,
        "facets: trial": inner(dot(lam, d.n), v) * d.ds,
        "facets: both": g * inner(lam, mu) * d.ds,
        "facets: functional": g * wave(d) * d.ds,
        "facets: interior": inner(g("+") * jump(u, d.n), mu("+")) * d.dS,
        "facets: intersection": g * inner(u, v) * meeting,
        "facets: estimated": inner(sin(g), v) * ufl.ds(domain=d.mesh),
    }
    if d.dim == 3:
        edges = Domain("interval", gdim=3)
        cases["ridges"] = inner(edges.field(edges.scalar(2)), v) * d.dr
    return cases


def quantities(cell, geometry=1, gdim=None):
    """Those that FFCx has on this mesh."""
    d = Domain(cell, geometry=geometry, gdim=gdim, quadrature=2)
    tdim, affine = d.mesh.topological_dimension, d.mesh.is_piecewise_linear_simplex_domain()
    of_cells = ["Jacobian", "JacobianDeterminant", "JacobianInverse", "ReferenceCellVolume"]
    of_facets, of_ridges = ["FacetNormal", "ReferenceNormal"], []
    if geometry == 1:
        of_cells += ["CellDiameter", "MinCellEdgeLength", "MaxCellEdgeLength", "CellVertices"]
    if affine:
        of_cells += ["CellVolume", "Circumradius"]
        of_facets += ["FacetArea"]
    if d.dim == tdim + 1:
        of_cells += ["CellNormal", "CellOrientation"]
    if tdim > 1:
        of_cells += ["ReferenceCellEdgeVectors"] + ["CellEdgeVectors"] * (geometry == 1)
        of_facets += ["FacetJacobian", "FacetJacobianDeterminant", "FacetJacobianInverse"]
        of_facets += ["CellFacetJacobian", "ReferenceFacetVolume"]
    if tdim == 3:
        of_ridges += ["RidgeJacobian", "RidgeJacobianDeterminant", "CellRidgeJacobian"]
    if tdim == 3 and geometry == 1:
        of_facets += ["MinFacetEdgeLength", "MaxFacetEdgeLength", "FacetEdgeVectors"]

    def weighted(name):
        value = getattr(ufl.classes, name)(d.mesh)
        return sum(k**0.5 * value[i] for k, i in enumerate(np.ndindex(value.ufl_shape), 1))

    lists = (of_cells, d.dx), (of_facets, d.ds), (of_ridges, d.dr)
    cases = {name: weighted(name) * measure for names, measure in lists for name in names}
    cases["minus side"] = sum(weighted(name)("-") for name in of_cells + of_facets) * d.dS
    cases["curvature"] = (1 + ufl.div(d.n)) * d.ds
    return cases


def expressions(cell, geometry=1, gdim=None):
    d = Domain(cell, geometry=geometry, gdim=gdim)
    tdim, rng = d.mesh.topological_dimension, np.random.default_rng(0)
    inside, on_facet = rng.uniform(0, 0.3, (5, tdim)), rng.uniform(0, 0.4, (3, tdim - 1))
    dropped, w, z = d.field(d.scalar(1)), d.field(d.scalar(2)), d.field(d.vector(1))
    (u, v), (a, b) = d.arguments(d.scalar(2)), d.constants(2)
    parts = ufl.split(d.field(d.vector(1), d.scalar(1)))
    cases = {
        "scalar": (a * sin(w), inside),
        "one point": (grad(w), inside[:1]),
        "tensor": (ufl.outer(z, grad(w)) + b * grad(z), inside),
        "coordinate": (d.x, inside),
        "constant over the cell": (a * grad(dropped), inside),
        "mixed": (parts[0] * parts[1], inside),
        "a zero entry": (ufl.as_vector([w, 0, 2]), inside),
        "dropped": (ufl.derivative(dropped + a * b * w**2, w, z[0]), inside),
        "trial function": (w * grad(u), inside),
        "test function": (v, inside),
        "vector argument": (ufl.sym(grad(d.arguments(d.vector(1))[0])), inside),
    }
    if cell in FACETS:
        edge, facets = element("N1curl", cell, 1), Domain(FACETS[cell], gdim=d.dim)
        cases["piola"] = a * d.field(edge), inside
        cases["piola argument"] = d.arguments(edge)[0], inside
        cases["facet"] = w * d.n, on_facet
        cases["facet argument"] = dot(grad(u), d.n), on_facet
        cases["facet mesh"] = facets.field(facets.scalar(1)) * w, on_facet
    return cases


def diagonals(cell):
    """One scalar element serves all, since FFCx keeps the trial function's hash in its list."""
    d = Domain(cell, quadrature=4)
    w, cases = d.field(d.scalar(2)), {}
    for name, e in {"scalar": d.scalar(2), "vector": d.vector(2)}.items():
        u, v = d.arguments(e)
        cases[f"{name} cell"] = (inner(w * u, v) + inner(grad(u), grad(v))) * d.dx
        cases[f"{name} facet"] = inner(dot(grad(u), d.n), v) * d.ds
    cases["linear form"] = inner(w, v[0]) * d.dx
    return cases
