"""Seeded random forms and expressions. They are well formed, small and well conditioned: functions
stay clear of their poles and cuts."""

import random
from functools import cache

import basix
import numpy as np
import ufl
from basix.ufl import blocked_element, element, enriched_element, real_element
from models import Domain, mixed
from ufl.algorithms import estimate_total_polynomial_degree, expand_derivatives, extract_type

FLOOR = 0.1  # Under the scale of errors: terms are of order one, and may cancel.

# A cell, the degree of its coordinates and their dimension, with how often the mesh is drawn.
MESHES = {
    ("interval", 1, 1): 4,
    ("interval", 2, 1): 2,
    ("interval", 1, 2): 2,
    ("interval", 2, 3): 1,
    ("triangle", 1, 2): 14,
    ("triangle", 2, 2): 3,
    ("triangle", 1, 3): 2,
    ("quadrilateral", 1, 2): 8,
    ("quadrilateral", 2, 2): 1,
    ("quadrilateral", 1, 3): 1,
    ("tetrahedron", 1, 3): 5,
    ("hexahedron", 1, 3): 2,
    ("prism", 1, 3): 1,
    ("pyramid", 1, 3): 1,
}


def scalar_type_for(seed):
    types = ("float64", "complex128", "float64", "float32", "float64", "float64", "complex64")
    return types[seed % len(types)]


@cache
def elements_on(cell, gdim):
    """Scalar elements, and then the others."""
    p1, dg0, dg1 = element("P", cell, 1), element("DG", cell, 0), element("DG", cell, 1)
    scalars = [p1, p1, p1, dg0, dg1, real_element(cell)]
    others = [blocked_element(p1, (gdim,)), blocked_element(dg0, (gdim, 2)), mixed([p1, dg0])]
    is_small = cell in ("interval", "triangle", "quadrilateral")
    if is_small or cell == "tetrahedron":
        scalars += [element("P", cell, 2)] * 2
    if is_small:
        scalars += [element("P", cell, 3), element("DG", cell, 2, basix.LagrangeVariant.legendre)]
        others += [blocked_element(element("P", cell, 2), (2,))]
        others += [blocked_element(p1, (2, 2), symmetry=True)]
    if cell in ("triangle", "tetrahedron", "quadrilateral"):
        flux = element("RT", cell, 1)
        others += [flux, element("N1curl", cell, 1), mixed([flux, dg0])]
    if cell == "triangle":
        scalars += [element("CR", cell, 1), enriched_element([p1, element("Bubble", cell, 3)])]
        scalars += [element("iso", cell, 1)]
        others += [element(family, cell, 1) for family in ("BDM", "Regge", "HHJ")]
    return scalars, others


@cache
def large_elements_on(cell):
    """Those that the passes factorise, compress and tile."""
    degrees = {"interval": (7, 12), "triangle": (4, 5), "quadrilateral": (3, 4, 6)}
    degrees |= {"tetrahedron": (3,), "hexahedron": (2, 3)}
    scalars = [element("P", cell, degree) for degree in degrees.get(cell, (2,))]
    return [*scalars, element("DG", cell, scalars[0].degree), blocked_element(scalars[0], (2,))]


class RandomForm:
    """With `beyond_ffcx`, it also draws what only gemcut compiles."""

    def __init__(self, seed, is_complex, beyond_ffcx=False):
        self.rng = random.Random(seed)
        self.pick = self.rng.choice
        self.is_complex, self.beyond_ffcx = is_complex, beyond_ffcx
        ((cell, geometry, gdim),) = self.rng.choices(list(MESHES), list(MESHES.values()))
        self.d = Domain(cell, geometry=geometry, gdim=gdim)
        self.is_affine = self.d.mesh.is_piecewise_linear_simplex_domain()
        self.has_one_facet_shape = cell not in ("prism", "pyramid")
        self.is_large = self.one_in(8 if beyond_ffcx else 30)
        self.fields = [self.d.field(self.element()) for _ in range(self.rng.randint(1, 3))]
        self.constants = [ufl.Constant(self.d.mesh, self.pick([(), (2,), (2, 3)])) for _ in "ab"]
        self.kind = "dx"
        self.needs_side = False  # Whether what is being drawn must still be restricted.
        self.orders_left = 2 if self.is_affine or self.one_in(5) else 1  # Of derivatives in space.
        self.is_smooth = False  # Whether what is being drawn will be differentiated.

    def one_in(self, n):
        return self.rng.randrange(n) == 0

    def drawn(self, make, **settings):
        """What `make` gives while some attributes are changed."""
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        result = make()
        vars(self).update(before)
        return result

    def element(self):
        if self.is_large and not self.one_in(3):
            return self.pick(large_elements_on(self.d.cell))
        scalars, others = elements_on(self.d.cell, self.d.dim)
        return self.pick(others if self.one_in(3) else scalars)

    def number(self):
        value = self.pick([-2, -1, -0.75, 0.3, 0.5, 1, 1.25, 2])
        return value + 0.5j if self.is_complex and self.one_in(3) else value

    def shape(self):
        return self.pick([(), (), (), (self.d.dim,), (2,), (3,), (self.d.dim,) * 2, (2, 2)])

    def reshaped(self, e, shape):
        """Some entries of `e`, and some zeros."""
        if e.ufl_shape == shape:
            return e
        if not shape:
            return e[tuple(self.rng.randrange(n) for n in e.ufl_shape)]
        rows = [self.reshaped(e, shape[1:]) for _ in range(shape[0])]
        if len(shape) == 1 and len(rows) > 1 and self.one_in(2):
            rows[self.rng.randrange(len(rows))] = 0
        return ufl.as_tensor(rows)

    def restricted(self, make):
        inside = self.drawn(make, needs_side=False)
        choices = [lambda e: e("+"), lambda e: e("-"), ufl.avg, lambda e: e("+") - e("-") / 2]
        return self.pick(choices)(inside)

    def part(self, function):
        is_mixed = function.ufl_element().is_mixed
        return self.pick(ufl.split(function)) if is_mixed else function

    def geometry(self):
        names = ["SpatialCoordinate"] * 3
        is_straight = self.d.mesh.ufl_coordinate_element().embedded_subdegree == 1
        if self.kind in ("ds", "dS") and (self.has_one_facet_shape or self.beyond_ffcx):
            names += ["FacetNormal"] * 4 + ["FacetArea"] * (self.is_affine or self.beyond_ffcx)
        names += ["Jacobian", "JacobianDeterminant", "JacobianInverse"]
        names += ["CellDiameter", "MaxCellEdgeLength"] * (is_straight and self.has_one_facet_shape)
        names += ["CellVolume", "Circumradius"] * self.is_affine
        return getattr(ufl.classes, self.pick(names))(self.d.mesh)

    def leaf(self):
        kind = self.rng.randrange(7)
        if kind == 0:
            return self.pick(self.constants)
        return self.geometry() if kind == 1 else self.part(self.pick(self.fields))

    def differentiated(self, make):
        if self.orders_left == 0:
            return make()
        e = self.drawn(make, orders_left=self.orders_left - 1, is_smooth=True)
        if not ufl.domain.extract_domains(e):
            return e
        choices = [ufl.grad, ufl.grad, ufl.nabla_grad, lambda e: e.dx(self.d.dim - 1)]
        choices += [ufl.div] * 2 * (e.ufl_shape[-1:] == (self.d.dim,))
        choices += [ufl.curl] * 2 * (e.ufl_shape == (self.d.dim,) and self.d.dim > 1)
        return self.pick(choices)(e)

    def rearranged(self, e):
        """A linear function of `e`."""
        shape, choices = e.ufl_shape, [lambda e: -e, lambda e: self.number() * e]
        if shape == (2,):
            choices += [ufl.perp]
        if len(shape) == 2:
            choices += [ufl.transpose, lambda e: e[0, :], lambda e: e[:, shape[1] - 1]]
        if shape in ((2, 2), (3, 3)):
            choices += [ufl.sym, ufl.skew, ufl.dev, ufl.tr]
        return self.pick(choices)(e)

    def product(self, e, depth):
        """`e`, in which it is linear, times something new."""
        shape, (i, j) = e.ufl_shape, ufl.indices(2)
        new = lambda *shape: self.shaped(shape, depth)
        choices = [lambda: new() * e, lambda: e / self.positive(depth)]
        if shape:
            choices += [lambda: ufl.dot(e, new(shape[-1])), lambda: ufl.inner(e, new(*shape))]
        if len(shape) == 1:
            choices += [lambda: ufl.outer(new(2), e), lambda: new(2, *shape) * e]
            choices += [lambda: e[i] * new(*shape)[i]]
        if len(shape) == 2:
            choices += [lambda: ufl.as_tensor(e[i, j] * new(shape[0])[i], (j,))]
        if shape == (3,):
            choices += [lambda: ufl.cross(new(3), e)]
        return self.pick(choices[: 3 if self.is_complex and self.is_smooth else None])()

    def real(self, depth):
        e = self.shaped((), depth)
        return self.pick([ufl.real, ufl.imag])(e) if self.is_complex else e

    def bounded(self, depth):
        """Real, and between -1 and 1."""
        return self.pick([ufl.sin, ufl.cos, ufl.tanh])(self.real(depth))

    def positive(self, depth):
        return 1.5 + self.bounded(depth)

    def condition(self, depth):
        if depth > 0 and self.one_in(3):
            a, b = self.condition(depth - 1), self.condition(0)
            return self.pick([ufl.And(a, b), ufl.Or(a, b), ufl.Not(a)])
        return self.pick([ufl.lt, ufl.le, ufl.gt, ufl.ge])(self.real(depth), 0.1234)

    def function(self, depth):
        def small():
            if not self.is_complex:
                return self.bounded(depth) / 2
            e = self.shaped((), depth)
            return e / (2 + ufl.real(e) ** 2 + ufl.imag(e) ** 2)

        of_small = [ufl.exp, ufl.sin, ufl.cos, ufl.tan, ufl.sinh, ufl.cosh, ufl.tanh]
        of_small += [ufl.asin, ufl.acos, ufl.atan]
        choices = [
            lambda: self.pick(of_small)(small()),
            lambda: self.pick([ufl.sqrt, ufl.ln])(1 + small()),
            lambda: (1 + small()) ** self.pick([-2, -1, -0.5, 1.5, 0.3]),
            lambda: self.shaped((), depth) ** self.pick([2, 2, 3]),
        ]
        if not (self.is_complex and self.is_smooth):
            choices += [lambda: abs(self.shaped((), depth) + 0.1234)]
        if not self.is_complex:  # UFL's checks of a complex form never end on such an exponent.
            choices += [lambda: self.positive(depth) ** self.bounded(0)]
        if self.is_complex:
            return self.pick([*choices, lambda: ufl.conj(self.shaped((), depth))])()
        choices += [
            lambda: self.pick([ufl.min_value, ufl.max_value])(self.real(depth), self.real(0) + 0.1),
            lambda: ufl.atan2(self.real(depth), self.positive(0)),
            lambda: ufl.erf(self.real(depth)),
        ]
        if self.beyond_ffcx:
            bessel = self.pick([ufl.bessel_I, ufl.bessel_J, ufl.bessel_K, ufl.bessel_Y])
            choices += [lambda: bessel(self.pick([0, 1, 2]), self.positive(depth))]
        return self.pick(choices)()

    def matrix_function(self, depth):
        n = self.pick([2, 2, 3])
        matrix = ufl.Identity(n) + self.bounded(0) / 4 * self.reshaped(
            ufl.as_vector([self.bounded(depth), self.bounded(0), 0.5]), (n, n)
        )
        return self.pick([ufl.det, ufl.inv, ufl.cofac])(matrix)

    def slope(self, depth):
        s = ufl.variable(self.drawn(lambda: self.value(depth), is_smooth=True))
        return ufl.diff(ufl.sin(self.reshaped(s, ())) * self.reshaped(s, ()), s)

    def averaged(self, make):
        e = self.drawn(make, kind="dx")
        if not ufl.domain.extract_domains(e):
            return e
        return ufl.facet_avg(e) if self.kind in ("ds", "dS") else ufl.cell_avg(e)

    def shaped(self, shape, depth):
        return self.reshaped(self.value(depth), shape)

    def value(self, depth):
        """Of any shape, without arguments."""
        if self.needs_side and (depth <= 0 or self.one_in(2)):
            return self.restricted(lambda: self.value(depth))
        if depth <= 0:
            return self.leaf()
        depth -= 1
        choices = [
            lambda: self.value(0),
            lambda: self.differentiated(lambda: self.value(depth)),
            lambda: self.differentiated(lambda: self.value(0)),
            lambda: self.function(depth),
            lambda: self.function(depth),
            lambda: self.product(self.value(depth), depth),
            lambda: self.rearranged(self.value(depth)),
            lambda: (e := self.value(depth)) + self.shaped(e.ufl_shape, depth),
            lambda: self.chosen(self.value(depth), self.value(0), depth),
            lambda: self.pick([self.matrix_function, self.slope])(0),
        ]
        if self.beyond_ffcx and not self.is_smooth and not self.needs_side:
            choices += [lambda: self.averaged(lambda: self.value(depth))]
        e = self.pick(choices)()
        return self.value(0) if isinstance(e, ufl.classes.Zero) else e

    def chosen(self, a, b, depth):
        return ufl.conditional(self.condition(depth), a, self.reshaped(b, a.ufl_shape))

    def linear(self, argument, depth):
        """Of any shape, and linear in the argument."""
        if self.needs_side and (depth <= 0 or self.one_in(2)):
            return self.restricted(lambda: self.linear(argument, depth))
        if depth <= 0:
            return self.part(argument)
        inside = lambda: self.linear(argument, depth - 1)
        choices = [
            inside,
            lambda: self.differentiated(inside),
            lambda: self.differentiated(inside),
            lambda: self.differentiated(inside),
            lambda: self.product(inside(), 0),
            lambda: self.product(inside(), depth - 1),
            lambda: self.rearranged(inside()),
            lambda: (e := inside()) + self.reshaped(inside(), e.ufl_shape),
        ]
        if self.beyond_ffcx:
            choices += [lambda: self.chosen(inside(), inside(), 0)]
        if self.beyond_ffcx and not self.is_smooth and not self.needs_side:
            choices += [lambda: self.averaged(inside)]
        e = self.pick(choices)()
        return inside() if isinstance(e, ufl.classes.Zero) else e

    def integrand(self, arguments):
        depth = lambda: self.pick([0, 1, 1, 2])
        weight = self.shaped((), self.pick([1, 2] if arguments else [2, 3]))
        if not arguments:
            return weight
        test = self.linear(arguments[0], depth())
        other = self.linear(arguments[1], depth()) if arguments[1:] else self.value(depth())
        product = ufl.inner(self.reshaped(other, test.ufl_shape), test)
        return product if self.one_in(2) else weight * product

    def integral(self, arguments, degrees):
        kind = self.pick(self.kinds())
        integrand = self.drawn(
            lambda: self.integrand(arguments), kind=kind, needs_side=kind == "dS"
        )
        measure = getattr(self.d, kind)(self.pick(["everywhere"] * 4 + [1, (1, 2)]))
        is_box = self.d.cell in ("quadrilateral", "hexahedron")
        scheme = "GLL" if is_box and kind != "dP" and self.one_in(4) else "default"
        degree = self.pick(degrees)
        if degree is None and (
            self.beyond_ffcx or estimate_total_polynomial_degree(expand_derivatives(integrand)) > 4
        ):
            degree = 2
        return integrand * measure(degree=degree, scheme=scheme)

    def kinds(self):
        kinds = ["dx"] * 8 + ["ds"] * 3
        if self.has_one_facet_shape or self.beyond_ffcx:
            kinds += ["dS"] * 3
        # Gradients are singular at a pyramid's apex. On prisms FFCx loses these after a facet's.
        if self.has_one_facet_shape or (self.beyond_ffcx and self.d.cell == "prism"):
            kinds += ["dP"] + ["dr"] * (self.d.cell != "interval")
        return kinds

    def form(self, rank=None):
        """Some of its arguments may come from derivatives."""
        rank = self.pick([0, 1, 1, 2, 2, 2]) if rank is None else rank
        spaces = [self.d.space(self.element()) for _ in range(2)]
        spaces[1] = spaces[self.pick([0, 0, 1])]
        given = rank if self.is_complex else max(rank - self.pick([0, 0, 0, 0, 1, 1, 2]), 0)
        arguments = [ufl.Argument(spaces[k], k) for k in range(given)]
        self.is_smooth = given < rank
        count = self.pick([1, 1, 1, 2])
        # FFCx confuses a rule of one point with another rule in the same kernel.
        degrees = [2, 2, 3, 4] + [0, 1] * (count == 1 or self.beyond_ffcx)
        is_solid = self.d.mesh.topological_dimension == 3
        if self.is_large:
            degrees = [4, 5, 6] if is_solid else [6, 7, 9, 12]
        elif count == 1 and self.one_in(5):
            degrees = [None]
        form = sum(self.integral(arguments, degrees) for _ in range(count))
        for number in range(given, rank):
            form = self.varied(form, number, by_shape=number == rank - 1 and self.one_in(4))
        return form

    def varied(self, form, number, by_shape):
        # UFL takes the sizes of a cell for constants.
        sizes = ufl.CellDiameter, ufl.Circumradius, ufl.MaxCellEdgeLength
        if by_shape and not self.beyond_ffcx and form.integrals() and not extract_type(form, sizes):
            direction = ufl.Argument(self.d.space(self.d.mesh.ufl_coordinate_element()), number)
            return ufl.derivative(form, self.d.x, direction)
        if not form.coefficients():
            return form
        w = self.pick(form.coefficients())
        return ufl.derivative(form, w, ufl.Argument(w.ufl_function_space(), number))

    def expression(self):
        """An expression and its points."""
        on_facet = self.has_one_facet_shape and self.d.cell != "interval" and self.one_in(4)
        self.kind = "ds" if on_facet else "dx"
        size = self.rng.randint(1, 5), self.d.mesh.topological_dimension - on_facet
        points = np.random.default_rng(self.rng.randrange(99)).uniform(0, 0.3, size)
        if self.one_in(3):
            return self.linear(ufl.TrialFunction(self.d.space(self.element())), 2), points
        return self.value(3), points

    def item(self):
        """A form, or an expression and its points, that UFL has not folded to a constant."""
        while True:
            if self.one_in(12):
                item = self.expression()
                if ufl.domain.extract_domains(item[0]):
                    return item
            elif (item := self.form()).integrals():
                return item
