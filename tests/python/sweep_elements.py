"""Forms over every kind of element. Each function gives its forms by name."""

import basix
import basix.ufl
import numpy as np
import ufl
from basix.ufl import blocked_element, element, enriched_element, quadrature_element, real_element
from models import Domain, action, mixed
from ufl import curl, div, grad, inner, sin

FAMILIES = [family for family in basix.ElementFamily if family.name != "custom"]


def wave(d):
    """No rule integrates it exactly, so the wrong rule shows."""
    return sin(3 * d.x[0] + 2 * d.x[d.dim - 1])


def energy(d, e):
    """A bilinear form in the values and the gradients."""
    u, v = d.arguments(e)
    is_macro = e.polyset_type == basix.PolysetType.macroedge
    if is_macro and d.cell not in ("triangle", "tetrahedron"):
        return wave(d) * inner(u, v) * d.dx  # Basix 0.11 tabulates wrong gradients for these.
    return (wave(d) * inner(u, v) + inner(grad(u), grad(v))) * d.dx


def load(d, e, measure):
    w = d.field(e)
    return inner(wave(d) * w, ufl.TestFunction(w.ufl_function_space())) * measure


def lowest(family, cell, count):
    """The family's elements of the lowest degrees on a cell, if it has any."""
    found = []
    for degree in range(1, 5):
        try:
            found += [element(family, cell, degree)] if len(found) < count else []
        except RuntimeError:
            continue
    return found


def families(cell):
    d, cases = Domain(cell), {}
    for family in FAMILIES:
        for e in lowest(family, cell, 1):
            cases[f"{family.name} matrix"] = energy(d, e)
            cases[f"{family.name} on facets"] = load(d, e, d.ds)
    return cases


def higher_degrees(cell):
    d = Domain(cell, quadrature=3)
    elements = [(f.name, e) for f in FAMILIES for e in lowest(f, cell, 2)[1:]]
    return {name: action(energy(d, e)) for name, e in elements}


def mapped(cell, geometry, gdim):
    """The Piola maps and their derivatives, where the Jacobian varies or is not square."""
    d, cases = Domain(cell, geometry=geometry, gdim=gdim, quadrature=2), {}
    for name in ("P", "RT", "N1E", "Regge", "HHJ"):
        for e in lowest(basix.ElementFamily[name], cell, 1):
            w, v = d.field(e), ufl.TestFunction(d.space(e))
            cases[f"{name} values"] = inner(w, v) * d.dx
            if name == "RT":
                cases["RT div"] = inner(div(w), div(v)) * d.dx
            elif name == "N1E":
                cases["N1E curl"] = inner(curl(w), curl(v)) * d.dx
            elif name == "P" or d.dim < 3:
                cases[f"{name} gradient"] = inner(grad(w), grad(w)) * d.dx
    return cases


def custom_linear(cell, map_type):
    """The linear Lagrange element, defined by hand, with another map."""
    p1 = element("P", cell, 1).basix_element
    return basix.ufl.custom_element(
        *(p1.cell_type, [], p1.wcoeffs, p1.x, p1.M, 0),
        *(map_type, basix.SobolevSpace.H1, False, 1, 1),
    )


def composed(cell):
    d = Domain(cell)
    p1, p2, dg0 = d.scalar(1), d.scalar(2), element("DG", cell, 0)
    (bubble,), tensor = lowest(basix.ElementFamily.bubble, cell, 1), (d.dim, d.dim)
    flux, variant = element("RT", cell, 1), basix.LagrangeVariant
    order = np.random.default_rng(0).permutation(p2.dim).tolist()
    elements = {
        "vector": d.vector(1),
        "five components": blocked_element(p1, (5,)),
        "one component": blocked_element(p1, (1,)),
        "oblong": blocked_element(p1, (2, 3)),
        "three axes": blocked_element(dg0, (2, 1, 2)),
        "symmetric": blocked_element(p1, tensor, symmetry=True),
        "taylor-hood": mixed([d.vector(2), p1]),
        "mixed maps": mixed([flux, dg0, element("N1curl", cell, 1)]),
        "nested": mixed([mixed([p1, flux]), blocked_element(dg0, tensor, symmetry=True), p1]),
        "mixed of one": mixed([p1]),
        "mini": blocked_element(enriched_element([p1, bubble]), (d.dim,)),
        "custom": custom_linear(cell, basix.MapType.identity),
        "l2 piola": custom_linear(cell, basix.MapType.L2Piola),
        "reordered": element("P", cell, 2, dof_ordering=order),
        "reordered vector": element("P", cell, 2, dof_ordering=order, shape=(2,)),
        "legendre": element("DG", cell, 2, variant.legendre),
        "equispaced": element("P", cell, 3, variant.equispaced),
        "broken flux": element("RT", cell, 1, discontinuous=True),
        "macro and plain": mixed([element("iso", cell, 1), p1]),
        "real": real_element(cell),
        "real vector": real_element(cell, (2,)),
    }
    cases = {name: action(energy(d, e)) for name, e in elements.items()}
    for name in ("symmetric", "mixed maps", "reordered"):
        cases[f"{name} matrix"] = energy(d, elements[name])
    u, q = ufl.TrialFunction(d.space(d.vector(2))), ufl.TestFunction(d.space(p1))
    cases["rectangular"] = inner(div(u), q) * d.dx
    cases["multiplier"] = inner(d.arguments(elements["real"])[0], q) * d.dx
    cases["macro coefficient"] = inner(sin(d.field(element("iso", cell, 1))), q) * d.dx
    return cases


def at_quadrature_points(cell):
    d = Domain(cell)
    points, weights = basix.make_quadrature(basix.CellType[cell], 2)
    elements = {
        "scalar": quadrature_element(cell, degree=3),
        "vector": quadrature_element(cell, (2,), degree=2),
        "symmetric": quadrature_element(cell, (2, 2), degree=2, symmetry=True),
        "given points": quadrature_element(cell, points=0.9 * points, weights=weights),
        "mixed": mixed([quadrature_element(cell, degree=2)] * 2),
    }
    cases = {name: load(d, e, d.dx) for name, e in elements.items()}
    u, v = d.arguments(d.scalar(2))
    w = d.field(elements["scalar"])
    cases["overrides the degree"] = w * inner(grad(u), grad(v)) * d.dx(degree=1)
    cases["beside another rule"] = w * inner(u, v) * d.dx + wave(d) * inner(u, v) * d.dx(degree=5)
    cases["mass"] = inner(*d.arguments(elements["vector"])) * d.dx
    cases["many points"] = inner(d.field(quadrature_element(cell, degree=8)), v) * d.dx
    return cases


def tensor_product(cell):
    """Large enough to be evaluated one axis at a time."""
    cases, degree = {}, 5 if cell == "quadrilateral" else 2
    for family in ("Lagrange", "TP"):
        d = Domain(cell, family, quadrature=2 * degree + 2)
        u, v = d.arguments(d.scalar(degree))
        w, z = d.field(d.scalar(degree)), d.field(d.vector(degree))
        gll = d.dx(degree=2 * degree + 2, scheme="GLL")
        cases[f"{family} matrix"] = (1 + w * w) * inner(grad(u), grad(v)) * d.dx
        cases[f"{family} vector"] = inner(sin(w) * z, grad(v)) * d.dx
        cases[f"{family} functional"] = div(z) * div(grad(w)) * d.dx
        cases[f"{family} one DoF"] = inner(d.field(element("DG", cell, 0), d.scalar(1))[0], v) * gll
        cases[f"{family} gll"] = inner(grad(w), grad(v)) * gll
        cases[f"{family} collocated"] = inner(u, v) * d.dx(degree=2 * degree - 1, scheme="GLL")
    return cases
