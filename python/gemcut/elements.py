"""Translates the elements of `basix.ufl`."""

from typing import Any

import basix
import numpy as np
import numpy.typing as npt

from gemcut import _core

CONTINUOUS = ("H1", "H2", "H3", "HInf")


def translate_element(element: Any) -> _core.Element:
    """The core's counterpart of a `basix.ufl` element."""
    if not hasattr(element, "basix_hash"):
        raise _core.Error(f"the element {element} is not one of basix.ufl")
    if element.is_mixed:
        return _core.mixed([translate_element(part) for part in element.sub_elements])
    if element.sub_elements:
        scalar = translate_element(element.sub_elements[0])
        if element.is_symmetric:
            return _core.symmetric(scalar, element.block_shape[0])
        return _core.blocked(scalar, element.block_shape)
    if element.is_quadrature:
        return _core.quadrature_element(rule(*element.custom_quadrature()), element.map_type.value)
    if element.is_real:
        return _core.real_element()
    return translate_basis(element.basix_element)


def rule(points: npt.ArrayLike, weights: npt.ArrayLike) -> _core.Rule:
    """A quadrature rule, from a row of coordinates and a weight for each point."""
    return _core.Rule(doubles(points), doubles(weights))


def doubles(values: npt.ArrayLike) -> Any:
    """The values as the core takes arrays."""
    return np.ascontiguousarray(values, dtype=np.float64)


def translate_basis(given: Any) -> _core.Element:
    """A Basix element. It is tabulated in double precision, so that its structure shows."""
    basis = given
    if given.dtype != np.float64 and given.family != basix.ElementFamily.custom:
        definition = (given.family, given.cell_type, given.degree)
        variants = (given.lagrange_variant, given.dpc_variant, given.discontinuous)
        basis = basix.create_element(*definition, *variants, given.dof_ordering, np.float64)
    macro = basis.polyset_type == basix.PolysetType.macroedge

    def tabulate(order: int, points: Any, count: int) -> Any:
        values = basis.tabulate(order, np.array(points, basis.dtype).reshape(count, -1))
        if macro and np.abs(values).max() > 1e15:
            raise _core.Error("Basix tabulates wrong derivatives of macro elements on this cell")
        return doubles(values)

    return _core.element(
        tabulate,
        lambda: doubles(basis.base_transformations()),
        signature=f"basix {given.hash()}",
        cell=basis.cell_type.value,
        dof_count=basis.dim,
        degree=basis.embedded_superdegree,
        value_shape=basis.value_shape,
        map=basis.map_type.value,
        continuous=basis.sobolev_space.name in CONTINUOUS,
        shares_dofs=basis.num_entity_dofs[-1][0] < basis.dim,
        macro=macro,
        transforms_dofs=not basis.dof_transformations_are_permutations,
        hash=given.hash(),
    )
