"""Translates UFL to the core's form language, node by node and as it was written."""

import numbers
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ufl

from gemcut import _core
from gemcut.elements import rule, translate_element

INTEGRAL_TYPES = ("cell", "exterior_facet", "interior_facet", "vertex", "ridge")
EVERYWHERE = -1

# By the name of its class: the nodes that are a function of their operands and of nothing else.
OPERATORS: dict[str, Callable[..., Any]] = {
    "Sum": _core.add,
    "Product": _core.multiply,
    "Division": _core.divide,
    "Abs": _core.abs,
    "Conj": _core.conj,
    "Real": _core.real,
    "Imag": _core.imag,
    "Inner": _core.inner,
    "Dot": _core.dot,
    "Outer": _core.outer,
    "Cross": _core.cross,
    "Perp": _core.perp,
    "Transposed": _core.transpose,
    "Trace": _core.tr,
    "Sym": _core.sym,
    "Skew": _core.skew,
    "Deviatoric": _core.dev,
    "Determinant": _core.det,
    "Inverse": _core.inv,
    "Cofactor": _core.cofac,
    "Sqrt": _core.sqrt,
    "Exp": _core.exp,
    "Ln": _core.ln,
    "Sin": _core.sin,
    "Cos": _core.cos,
    "Tan": _core.tan,
    "Asin": _core.asin,
    "Acos": _core.acos,
    "Atan": _core.atan,
    "Atan2": _core.atan2,
    "Sinh": _core.sinh,
    "Cosh": _core.cosh,
    "Tanh": _core.tanh,
    "Erf": _core.erf,
    "LT": _core.lt,
    "LE": _core.le,
    "GT": _core.gt,
    "GE": _core.ge,
    "EQ": _core.eq,
    "NE": _core.ne,
    "AndCondition": _core.both,
    "OrCondition": _core.either,
    "NotCondition": _core.negation,
    "Conditional": _core.conditional,
    "MinValue": _core.min_value,
    "MaxValue": _core.max_value,
    "Div": _core.div,
    "NablaDiv": _core.nabla_div,
    "Curl": _core.curl,
    "VariableDerivative": _core.diff,
    "Variable": _core.variable,
    "PositiveRestricted": _core.plus,
    "NegativeRestricted": _core.minus,
    "CellAvg": _core.cell_avg,
    "FacetAvg": _core.facet_avg,
    "ListTensor": lambda *items: _core.as_vector(items),
    "ExprList": lambda *items: items,
    "ExprMapping": lambda *items: items,
    "MultiIndex": lambda: None,
}


def bessel(function: Callable[[float, _core.Expr], _core.Expr]) -> Callable[..., _core.Expr]:
    """The rule for a Bessel function, whose order UFL holds as an operand."""
    return lambda node, _, x: function(float(node.ufl_operands[0]), x)


def power(node: Any, base: _core.Expr, exponent: _core.Expr) -> _core.Expr:
    """A whole exponent is told apart, because it makes a polynomial."""
    written = node.ufl_operands[1]
    if isinstance(written, ufl.classes.IntValue):
        return _core.whole_power(base, int(written))
    return _core.pow(base, exponent)


def derivative(node: Any, operand: _core.Expr, *lists: Any) -> _core.Expr:
    """A Gateaux derivative. The user may have said how other coefficients vary with the first."""
    functions, directions, given = lists
    pairs = list(zip(functions, directions, strict=True))
    if given and len(pairs) > 1:
        raise _core.Error("derivative(): coefficient_derivatives need a single coefficient")
    rank = len(node.ufl_operands[1][0].ufl_shape)
    for other, slope in zip(given[::2], given[1::2], strict=True):
        pairs.append((other, _core.dot(slope, directions[0], rank)))
    return _core.derivative(operand, pairs)


# Those that need the node as well.
NODES: dict[str, Callable[..., Any]] = {
    "IntValue": lambda node: _core.real_number(float(node)),
    "FloatValue": lambda node: _core.real_number(float(node)),
    "ComplexValue": lambda node: _core.complex_number(complex(node)),
    "Zero": lambda node: _core.zero(node.ufl_shape),
    "Identity": lambda node: _core.identity(node.ufl_shape[0]),
    "PermutationSymbol": lambda node: _core.permutation_symbol(node.ufl_shape[0]),
    "Label": lambda node: node.count(),
    "Grad": lambda node, a: _core.grad(a, node.ufl_shape[-1]),
    "NablaGrad": lambda node, a: _core.nabla_grad(a, node.ufl_shape[0]),
    "Power": power,
    "BesselJ": bessel(_core.bessel_j),
    "BesselY": bessel(_core.bessel_y),
    "BesselI": bessel(_core.bessel_i),
    "BesselK": bessel(_core.bessel_k),
    "CoefficientDerivative": derivative,
}


def c_int(value: Any, meaning: str) -> int:
    """A whole number that fits in C's int."""
    if not isinstance(value, numbers.Real) or value % 1 != 0 or not abs(float(value)) < 2**31:
        raise _core.Error(f"the {meaning} {value!r} is not a whole number of 32 bits")
    return int(float(value))


def post_order(root: Any) -> Iterator[Any]:
    """Each node once, after its operands, without recursion."""
    seen = set()
    stack = [(root, False)]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            stack.append((node, True))
            stack.extend((operand, False) for operand in reversed(node.ufl_operands))


def domains_of(leaf: Any) -> tuple[Any, ...]:
    """The meshes that a terminal is on."""
    is_on_meshes = ufl.classes.FormArgument | ufl.classes.GeometricQuantity | ufl.Constant
    return tuple(leaf.ufl_domains()) if isinstance(leaf, is_on_meshes) else ()


class Translator:
    """Translates one form or expression. `names` are the user's, by the `id` of each function."""

    def __init__(self, roots: list[Any], names: Mapping[int, str]) -> None:
        self._meshes: dict[Any, _core.Mesh] = {}
        self._spaces: dict[Any, _core.Space] = {}
        self._indices: dict[tuple[int, int], _core.Index] = {}
        self._terminals: dict[Any, _core.Expr] = {}
        leaves = {node for root in roots for node in post_order(root) if not node.ufl_operands}

        def declare(kind: type, make: Callable[[Any], Any], order: str) -> list[Any]:
            nodes = [leaf for leaf in leaves if isinstance(leaf, kind)]
            nodes.sort(key=lambda node: getattr(node, order)())
            self._terminals.update((node, make(node)) for node in nodes)
            return [self._terminals[node] for node in nodes]

        taken = [leaf.number() for leaf in leaves if isinstance(leaf, ufl.Argument)]
        if len(set(taken)) < len(taken):
            raise _core.Error("two arguments have one number; use ufl.extract_blocks on the form")
        self.arguments = declare(
            ufl.Argument, lambda v: _core.Argument(self.space(v), v.number()), "number"
        )
        self.coefficients = declare(
            ufl.Coefficient,
            lambda w: _core.coefficient(self.space(w), names.get(id(w), "")),
            "count",
        )
        self.constants = declare(
            ufl.Constant, lambda c: _core.constant(names.get(id(c), ""), c.ufl_shape), "count"
        )
        self.domains = [domain for leaf in leaves for domain in domains_of(leaf)]

    def mesh(self, domain: Any) -> _core.Mesh:
        """The core's counterpart of a UFL mesh."""
        if not isinstance(domain, ufl.Mesh):
            raise _core.Error(f"a domain of type {type(domain).__name__} is not supported")
        if domain not in self._meshes:
            element = domain.ufl_coordinate_element()
            if len(element.block_shape) != 1:
                raise _core.Error("a mesh's coordinate element must be a blocked vector element")
            scalar = translate_element(element.sub_elements[0])
            self._meshes[domain] = _core.Mesh(element.cell_type.value, scalar, element.block_size)
        return self._meshes[domain]

    def terminal(self, function: Any) -> _core.Expr:
        """The core's counterpart of an argument, a coefficient or a constant."""
        return self._terminals[function]

    def space(self, function: Any) -> _core.Space:
        """The core's counterpart of a function's space."""
        domain, element = key = function.ufl_function_space().ufl_domain(), function.ufl_element()
        if key not in self._spaces:
            self._spaces[key] = _core.Space(self.mesh(domain), translate_element(element))
        return self._spaces[key]

    def _subscripts(self, indices: Any, extents: tuple[int, ...]) -> list[Any]:
        return [
            self._indices.setdefault((index.count(), extent), _core.Index(extent))
            if isinstance(index, ufl.Index)
            else int(index)
            for index, extent in zip(indices, extents, strict=True)
        ]

    def _node(self, node: Any, operands: list[Any]) -> Any:
        name = node._ufl_class_.__name__
        if name in OPERATORS:
            return OPERATORS[name](*operands)
        if name in NODES:
            return NODES[name](node, *operands)
        if isinstance(node, ufl.Argument | ufl.Coefficient | ufl.Constant):
            return self._terminals[node]
        if isinstance(node, ufl.classes.GeometricQuantity):
            return _core.geometry(name, self.mesh(domains_of(node)[0]))
        if name == "Indexed":
            tensor, indices = node.ufl_operands
            return _core.indexed(operands[0], self._subscripts(indices, tensor.ufl_shape))
        if name == "IndexSum":
            return _core.sum(
                self._subscripts(node.ufl_operands[1], (node.dimension(),)), operands[0]
            )
        if name == "ComponentTensor":
            return _core.as_tensor(
                operands[0], self._subscripts(node.ufl_operands[1], node.ufl_shape)
            )
        raise _core.Error(f"UFL's {name} is not supported")

    def expression(self, root: Any) -> _core.Expr:
        """The core's counterpart of a UFL expression."""
        done: dict[int, Any] = {}
        for node in post_order(root):
            done[id(node)] = self._node(node, [done[id(operand)] for operand in node.ufl_operands])
        result: _core.Expr = done[id(root)]
        return result

    def form(self, form: Any) -> _core.Form:
        """The core's counterpart of a UFL form."""
        return _core.Form([self._integral(item) for item in form.integrals()], self.arguments)

    def _integral(self, integral: Any) -> _core.Integral:
        kind = integral.integral_type()
        if kind not in INTEGRAL_TYPES:
            raise _core.Error(f"{kind} integrals are not supported")
        # Other meshes are always met in the same kind of entity, or in their cells.
        for other in integral.extra_domain_integral_type_map().values():
            if other not in (kind, "cell"):
                raise _core.Error(
                    f"an intersection of {kind} and {other} measures is not supported"
                )
        ids = integral.subdomain_id()
        ids = ids if isinstance(ids, tuple) else (ids,)
        metadata = integral.metadata()
        scheme = str(metadata.get("quadrature_rule", "default"))
        degree = c_int(metadata.get("quadrature_degree", -1), "quadrature degree")
        custom = [metadata.get(f"quadrature_{part}", ()) for part in ("points", "weights")]
        integrand, directions = split_shape_derivatives(integral.integrand())
        return _core.Integral(
            integrand=self.expression(integrand),
            type=INTEGRAL_TYPES.index(kind),
            mesh=self.mesh(integral.ufl_domain()),
            subdomains=[
                EVERYWHERE if isinstance(i, str) else c_int(i, "subdomain id") for i in ids
            ],
            degree=None if degree < 0 else degree,
            scheme=scheme,
            rule=rule(*custom) if scheme == "custom" else None,
            shape_directions=[self.expression(direction) for direction in directions],
        )


def split_shape_derivatives(integrand: Any) -> tuple[Any, list[Any]]:
    """Takes off the derivatives with respect to the coordinates, which act on the whole integral.

    Returns what is left, and their directions from the innermost out.
    """
    if not isinstance(integrand, ufl.classes.CoefficientDerivative):
        return integrand, []
    operand, functions, directions, given = integrand.ufl_operands
    rest, inner = split_shape_derivatives(operand)
    if isinstance(integrand, ufl.classes.CoordinateDerivative):
        return rest, [*inner, directions[0]]
    if any(node is f for f in functions for direction in inner for node in post_order(direction)):
        raise _core.Error("derivative(): a shape derivative's direction cannot itself be varied")
    return type(integrand)(rest, functions, directions, given) if inner else integrand, inner
