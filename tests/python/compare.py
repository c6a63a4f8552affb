"""Holds gemcut's kernels against FFCx's on random cells, or evaluates them on a given one."""

import basix
import numpy as np
import ufl
from cells import cell_of, entity_types, random_place
from compilers import is_form, with_ffcx, with_gemcut
from descriptors import INTEGRAL_TYPES, call, pack
from ufl.algorithms.analysis import extract_arguments, extract_coefficients, extract_constants

compared = []  # The name of each form and expression that has agreed with FFCx.


def constant_sizes(functions):
    constants = functions.constants() if is_form(functions) else extract_constants(functions)
    return [int(np.prod(c.ufl_shape)) for c in constants]


def random_values(functions, sides, scalar_type, dofs, rng):
    """The DoFs of each coefficient, and the array of constants."""
    amplitude, step = dofs

    def draw(low, high, size):
        imaginary = 1j * rng.uniform(-1, 1, size) if "complex" in scalar_type else 0
        return rng.uniform(low, high, size) + amplitude / 2 * imaginary

    sizes = [sides * f.ufl_element().dim for f in extract_coefficients(functions)]
    w = [k * step + draw(-amplitude, amplitude, size) for k, size in enumerate(sizes, 2)]
    return w, draw(1, 2, sum(constant_sizes(functions)))


def tensor_size(form, descriptor, sides):
    arguments = form.arguments()[: descriptor.rank]
    return int(np.prod([sides * v.ufl_element().dim for v in arguments]))


def table_of_peer(form, theirs):
    """FFCx labels a facet kernel that has a custom rule with the type of the whole cell."""
    cell = cell_of(form.ufl_domain())
    return [
        ((kind, number, entity_types(cell, kind)[1][0] if shape == cell else shape), peer)
        for (kind, number, shape), peer in theirs.table()
    ]


def form_tensors(form, ours, theirs, scalar_type, dofs, rng, calls):
    """Yields pairs of tensors that should be equal. An integral that one side lacks is zero."""
    integrals, peers = dict(ours.table()), table_of_peer(form, theirs)
    for key in [*(integrals | dict(peers))] * calls:
        sides = 2 if key[0] == "interior_facet" else 1
        nodes, *where = random_place(
            form.ufl_domain(), key[0], key[2], theirs.needs_permutations(), rng
        )
        place = [nodes] if key[0] == "cell" else [nodes, *(array[:sides] for array in where)]
        w, c = random_values(form, sides, scalar_type, dofs, rng)
        size = tensor_size(form, theirs, sides)
        expected, found = np.zeros(size, scalar_type), 0
        for other, peer in peers:
            if other == key:
                expected += call(peer, scalar_type, size, pack(theirs, w, peer), c, *place)
        if integral := integrals.get(key):
            w, start = pack(ours, w, integral), np.abs(expected).max()
            found = call(integral, scalar_type, size, w, c, *place, start=start)
        yield found, expected


def place_of_expression(expression, points, rng):
    """The last arguments of a kernel: nodes, and on a facet its number and its permutation."""
    mesh = max(ufl.domain.extract_domains(expression), key=lambda d: d.topological_dimension)
    kind = "cell" if np.shape(points)[1] == mesh.topological_dimension else "exterior_facet"
    nodes, *where = random_place(mesh, kind, entity_types(cell_of(mesh), kind)[1][0], True, rng)
    return [nodes] if kind == "cell" else [nodes, *(array[:1] for array in where)]


def expression_tensors(item, ours, theirs, scalar_type, dofs, rng, calls):
    expression, points = item
    sizes = [v.ufl_element().dim for v in extract_arguments(expression)]
    size = int(np.prod([len(points), *expression.ufl_shape, *sizes]))
    for _ in range(calls):
        place = place_of_expression(expression, points, rng)
        w, c = random_values(expression, 1, scalar_type, dofs, rng)
        expected = call(theirs, scalar_type, size, pack(theirs, w), c, *place)
        start = np.abs(expected).max()
        yield call(ours, scalar_type, size, pack(ours, w), c, *place, start=start), expected


def assert_close(pairs, scalar_type, floor=0):
    """Errors are relative to the larger of `floor` and the largest entry that is expected."""
    error = np.max([np.abs(found - expected).max() for found, expected in pairs], initial=0)
    scale = np.max([np.abs(expected).max() for _, expected in pairs], initial=floor) or 1
    tolerance = 1e-10 if np.finfo(scalar_type).bits == 64 else 5e-4
    assert error <= tolerance * scale, f"relative error {error / scale:.1e}"


def tensors(item, ours, theirs, scalar_type, dofs, calls):
    """Pairs that should be equal, from two descriptors of one item."""
    pairs = form_tensors if is_form(item) else expression_tensors
    return list(pairs(item, ours, theirs, scalar_type, dofs, np.random.default_rng(0), calls))


def assert_same_integrals(form, ours, theirs):
    keys = [key for key, _ in ours.table()]
    assert keys == sorted(set(keys), key=lambda key: (INTEGRAL_TYPES.index(key[0]), *key[1:]))
    assert set(keys) == set(dict(table_of_peer(form, theirs))), "the tables of integrals differ"
    if form.ufl_domain().topological_dimension > 1 and any("facet" in key[0] for key in keys):
        assert ours.needs_permutations() == theirs.needs_permutations(), "permutations"


def assert_alike(item, ours, theirs, scalar_type="float64", amplitude=0.4, step=0):
    """Compares two descriptors of one item. Coefficient k's DoFs are (k + 2) step ± amplitude."""
    for field, expected in theirs.description().items():
        found = ours.description()[field]
        assert found == expected, f"{field}: found {found}, expected {expected}"
    if is_form(item):
        assert_same_integrals(item, ours, theirs)
    assert_close(tensors(item, ours, theirs, scalar_type, (amplitude, step), 6), scalar_type)


def assert_like_ffcx(cases, scalar_type="float64", amplitude=0.4, flags="-O1", **options):
    """`cases` maps names to items. They go into one C file, and all that differ are reported."""
    items, faults = list(cases.values()), []
    ours = with_gemcut(items, f"{flags} -march=native", scalar_type=scalar_type, **options)
    theirs = with_ffcx(items, scalar_type=scalar_type, **options)
    for name, *case in zip(cases, items, ours, theirs, strict=True):
        try:
            assert_alike(*case, scalar_type, amplitude)
            compared.append(name)
        except AssertionError as fault:
            faults.append(f"{name}: {fault}")
    assert not faults, "\n".join(faults)


def evaluate(form, w=(), c=(), nodes=None, entities=(0,), permutations=(0, 0), **options):
    """Gemcut's tensor, summed over `entities`; for an interior facet, these are its two numbers.

    The cell is the reference cell unless `nodes` are given. `w` has the DoFs of each coefficient.
    """
    (descriptor,) = with_gemcut([form], **options)
    scalar_type, cell = options.get("scalar_type", "float64"), cell_of(form.ufl_domain())
    nodes = np.array(basix.geometry(cell) if nodes is None else nodes, dtype=float)
    nodes = np.pad(nodes, [(0, 0), (0, 3 - nodes.shape[1])])
    total = 0
    for (kind, _, entity_cell), integral in descriptor.table():
        sides = 2 if kind == "interior_facet" else 1
        size = tensor_size(form, descriptor, sides)
        inputs = size, pack(descriptor, list(map(np.array, w)), integral), c, nodes
        for where in np.reshape(entities, (-1, sides)):
            if entity_types(cell, kind)[1][where[0]] == entity_cell:
                total += call(integral, scalar_type, *inputs, where, permutations[:sides])
    return total if descriptor.rank else np.sum(total)
