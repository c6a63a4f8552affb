"""Hands the arrays of a DOLFINx mesh, its spaces and its functions to the core."""

from collections.abc import Sequence
from typing import Any

import dolfinx
import numpy as np
import ufl

from gemcut import _core
from gemcut.translate import EVERYWHERE, INTEGRAL_TYPES, Translator


def entity_dimension(mesh: Any, kind: str) -> int:
    """Of what a type of integral runs over."""
    dimension: int = mesh.topology.dim
    return dimension - {"cell": 0, "ridge": 2, "vertex": dimension}.get(kind, 1)


def default_entities(mesh: Any, kind: str) -> Any:
    """What a measure without a subdomain runs over on this rank, listed as DOLFINx lists it."""
    topology = mesh.topology
    dimension = entity_dimension(mesh, kind)
    topology.create_entities(dimension)
    topology.create_connectivity(dimension, topology.dim)
    topology.create_connectivity(topology.dim, dimension)
    entities = np.arange(topology.index_map(dimension).size_local, dtype=np.int32)
    if kind == "exterior_facet":
        entities = dolfinx.mesh.exterior_facet_indices(topology)
    return dolfinx.fem.compute_integration_domains(
        dolfinx.fem.IntegralType[kind], topology, entities
    )


def make_domain(form: Any, translator: Translator) -> _core.Domain:
    """The form's mesh, with the entities that its integrals run over."""
    (ufl_mesh,) = form.ufl_domains()
    mesh = dolfinx.mesh.Mesh(ufl_mesh.ufl_cargo(), None)
    domain = _core.Domain(translator.mesh(ufl_mesh), mesh.geometry.x, mesh.geometry.dofmaps[0])

    for kind, all_data in sorted(form.subdomain_data()[ufl_mesh].items()):
        ids = {
            EVERYWHERE if isinstance(number, str) else number
            for integral in form.integrals_by_type(kind)
            for number in np.array(integral.subdomain_id(), dtype=object, ndmin=1)
        }
        data = [item for item in all_data if item is not None]
        if any(item is not data[0] for item in data):
            raise _core.Error(f"the {kind} integrals have different subdomain_data")
        numbered = sorted(ids - {EVERYWHERE})
        if numbered and not data:
            raise _core.Error(f"the {kind} integral over {numbered[0]} has no subdomain_data")
        dimension = entity_dimension(mesh, kind)
        if numbered and getattr(data[0], "dim", dimension) != dimension:
            raise _core.Error(
                f"the {kind} integrals need tags of dimension {dimension}, not {data[0].dim}"
            )
        lists = {number: np.empty(0, np.int32) for number in numbered}
        lists.update(
            dolfinx.fem.forms.get_integration_domains(
                dolfinx.fem.IntegralType[kind], data[0] if numbered else None, numbered
            )
        )
        if EVERYWHERE in ids:
            lists[EVERYWHERE] = default_entities(mesh, kind)
        for number in ids:
            entities = np.asarray(lists[number], np.int64).reshape(-1)
            domain.set_entities(INTEGRAL_TYPES.index(kind), entities, number)

    spaces = [f.ufl_function_space() for f in (*form.arguments(), *form.coefficients())]
    if form.integrals_by_type("interior_facet") or any(
        space.element.needs_dof_transformations for space in spaces
    ):
        mesh.topology.create_entity_permutations()
        domain.set_orientations(mesh.topology.get_cell_permutation_info())
    return domain


class BoundForm:
    """A bilinear form with its data, as the core's matrices and operators take them."""

    def __init__(self, form: Any, bcs: Sequence[Any]) -> None:
        if not isinstance(form, ufl.Form) or len(form.arguments()) != 2:
            raise _core.Error("expected a bilinear UFL form, as it is before dolfinx.fem.form()")
        for terminal in (*form.coefficients(), *form.constants()):
            if not isinstance(terminal, dolfinx.fem.Function | dolfinx.fem.Constant):
                raise _core.Error(f"{terminal} has no values: it is UFL's and not DOLFINx's")
        names = {id(function): function.name for function in form.coefficients()}
        self._translator = Translator([item.integrand() for item in form.integrals()], names)
        if len({*form.ufl_domains(), *self._translator.domains}) > 1:
            raise _core.Error("an operator on more than one mesh is not supported")
        self.form = self._translator.form(form)
        self.domain = make_domain(form, self._translator)
        self.spaces = [argument.ufl_function_space() for argument in form.arguments()]
        self._dofs: list[tuple[Any, _core.Dofs]] = []
        self.rows, self.columns = (self._constrained(v, bcs) for v in form.arguments())
        self.inputs: list[tuple[_core.Expr, _core.Dofs | None, Any]] = [
            (self._translator.terminal(w), self._numbering(w), w.x.array)
            for w in form.coefficients()
        ]
        self.inputs += [
            (self._translator.terminal(c), None, c.value.reshape(-1)) for c in form.constants()
        ]
        self._ufl_form = form  # It keeps the mesh and the functions alive.

    def _numbering(self, function: Any) -> _core.Dofs:
        space = function.ufl_function_space()
        for known, dofs in self._dofs:
            if known == space:
                return dofs
        dofmap = space.dofmap
        count = dofmap.index_map_bs * (dofmap.index_map.size_local + dofmap.index_map.num_ghosts)
        dofs = _core.Dofs(self.domain, self._translator.space(function), dofmap.list, count)
        self._dofs.append((space, dofs))
        return dofs

    def _constrained(self, argument: Any, bcs: Sequence[Any]) -> _core.Dofs:
        space = argument.ufl_function_space()
        dofs = self._numbering(argument)
        owned = space.dofmap.index_map_bs * space.dofmap.index_map.size_local
        for condition in bcs:
            if space._cpp_object.contains(condition._cpp_object.function_space):
                dofs = dofs.constrained(condition.dof_indices()[0], owned)
        return dofs
