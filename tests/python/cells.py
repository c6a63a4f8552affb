"""Random cells, and pairs of cells that meet at a facet, as kernels take them."""

import basix
import numpy as np

PERMUTATION_COUNTS = {1: 1, 2: 2, 3: 6, 4: 8}  # By a facet's number of vertices.


def cell_of(mesh):
    return mesh.ufl_coordinate_element().cell_type


def facet_corners(cell, facet, permutation):
    """Where the origin and unit points of a permuted reference facet lie in the cell."""
    vertices = basix.geometry(cell)[basix.topology(cell)[-2][facet]]
    dim = vertices.shape[1] - 1
    points = np.vstack([np.zeros(dim), np.eye(dim)])
    rotations, reflected = divmod(permutation, 2)
    for _ in range(rotations):
        x, y = points.T
        points = np.column_stack([y, 1 - x - y if len(vertices) == 3 else 1 - x])
    if reflected:
        points = points[:, ::-1] if dim == 2 else 1 - points
    return vertices[0] + points @ (vertices[1 : dim + 1] - vertices[0])


def neighbour(cell, nodes, facets, permutations):
    """The nodes of a second cell, placed so that both cells' facet points coincide."""
    plus, minus = (facet_corners(cell, f, p) for f, p in zip(facets, permutations, strict=True))
    centre = basix.geometry(cell).mean(axis=0)
    opposite = plus.mean(axis=0) + 0.8 * (plus.mean(axis=0) - centre)

    def homogeneous(points):
        return np.column_stack([points, np.ones(len(points))])

    placement = np.linalg.solve(
        homogeneous(np.vstack([minus, centre])), np.vstack([plus, opposite])
    )
    return homogeneous(nodes) @ placement


def distort(nodes, gdim, bend, rng):
    """A random map of either orientation, bent slightly, into three columns."""
    tdim = nodes.shape[1]
    rotation, _ = np.linalg.qr(rng.normal(size=(gdim, gdim)))
    linear = (np.eye(tdim, gdim) + rng.uniform(-0.15, 0.15, (tdim, gdim))) @ rotation
    bent = bend * (nodes * np.roll(nodes, 1, axis=1)) @ rng.uniform(-1, 1, (tdim, gdim))
    points = nodes @ linear * rng.choice([-1, 1]) + bent + rng.uniform(-1, 1, gdim)
    return np.pad(points, [(0, 0), (0, 3 - gdim)])


def entity_types(cell, integral_type):
    """The dimension of the entities that an integral runs over, and the cell type of each."""
    tdim = len(basix.topology(cell)) - 1
    dim = {"cell": tdim, "vertex": 0, "ridge": tdim - 2}.get(integral_type, tdim - 1)
    return dim, np.array([int(t) for t in basix.cell.subentity_types(cell)[dim]])


def random_place(mesh, integral_type, entity_cell, permute, rng):
    """The coordinates, the entities and the permutations for one call of a kernel."""
    element = mesh.ufl_coordinate_element()
    cell, basis = cell_of(mesh), element.basix_element
    nodes = basis.points[np.argsort(basis.dof_ordering)] if basis.dof_ordering else basis.points
    dim, types = entity_types(cell, integral_type)
    entities = rng.choice(np.flatnonzero(types == entity_cell), 2)
    permutations = np.zeros(2, int)
    if permute and integral_type.endswith("facet"):
        corners = len(basix.topology(cell)[dim][entities[0]])
        permutations = rng.integers(PERMUTATION_COUNTS[corners], size=2)
    if integral_type == "interior_facet":
        nodes = np.vstack([nodes, neighbour(cell, nodes, entities, permutations)])
    bend = 0 if mesh.is_piecewise_linear_simplex_domain() else 0.05
    return distort(nodes, element.block_size, bend, rng), entities, permutations
