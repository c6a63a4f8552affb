"""On a mesh of unrelated cells, the matrix and the matrix-free operator of a random bilinear form
are the sum of its element matrices."""

import numpy as np
import pytest
from cells import cell_of, entity_types, random_place
from compare import assert_close, constant_sizes, random_values, tensor_size
from compilers import with_gemcut
from descriptors import INTEGRAL_TYPES, call, pack
from random_forms import FLOOR, RandomForm, scalar_type_for
from seeds import seeds

from gemcut import _core
from gemcut.translate import Translator

CELLS = 19


def random_bilinear_form(seed, is_complex):
    generator = RandomForm(seed, is_complex, beyond_ffcx=True)
    while len((form := generator.form(rank=2)).arguments()) != 2:
        continue
    return form


class Problem:
    """Random data for a form: as the core takes it, and as a dense matrix."""

    def __init__(self, form, scalar_type, rng):
        self.form, self.scalar_type, self.rng = form, scalar_type, rng
        mesh = form.ufl_domain()
        self.translator = Translator([integral.integrand() for integral in form.integrals()], {})
        nodes = [random_place(mesh, "cell", cell_of(mesh), False, rng)[0] for _ in range(CELLS)]
        self.nodes = np.array(nodes, np.finfo(scalar_type).dtype)
        numbers = np.arange(self.nodes[..., 0].size).reshape(CELLS, -1)
        self.domain = _core.Domain(self.translator.mesh(mesh), self.nodes.reshape(-1, 3), numbers)
        self.domain.set_orientations(np.zeros(CELLS, np.uint32))
        self.numberings = {}
        w, c = random_values(form, 3, scalar_type, (0.4, 0), rng)
        self.w, self.c = [values.astype(scalar_type) for values in w], c.astype(scalar_type)
        self.matrix = self.assembled()

    def numbering(self, function):
        """The core's, and the DoFs of each cell. There are three cells' worth in all."""
        element = function.ufl_element()
        if element not in self.numberings:
            size = element.block_size
            count = element.dim // size
            nodes = np.array([self.rng.permutation(3 * count)[:count] for _ in range(CELLS)])
            dofs = _core.Dofs(self.domain, self.translator.space(function), nodes, 3 * element.dim)
            self.numberings[element] = dofs, size * nodes[..., None] + np.arange(size)
        return self.numberings[element]

    def entities(self, kind):
        """For each of some entities, its cells and its numbers in them."""
        shapes = entity_types(cell_of(self.form.ufl_domain()), kind)[1]
        sides = 2 if kind == "interior_facet" else 1
        for first in self.rng.permutation(CELLS)[2:]:
            shape = self.rng.choice(shapes)
            numbers = self.rng.choice(np.flatnonzero(shapes == shape), sides)
            yield shape, (first + np.arange(sides)) % CELLS, numbers

    def assembled(self):
        """Picks the entities of each integral, and adds up its UFCx kernel over them."""
        (descriptor,) = with_gemcut([self.form], "-O0", scalar_type=self.scalar_type, arch="iso")
        integrals = dict(descriptor.table())
        matrix = np.zeros([3 * v.ufl_element().dim for v in self.form.arguments()], complex)
        for kind, subdomain in dict.fromkeys(key[:2] for key in integrals):
            listed = []
            for shape, cells, numbers in self.entities(kind):
                listed.append(cells if kind == "cell" else np.column_stack([cells, numbers]))
                dofs_of = lambda f, cells=cells: self.numbering(f)[1][cells].ravel()
                integral = integrals[kind, subdomain, shape]
                w = [x[dofs_of(f)] for x, f in zip(self.w, self.form.coefficients(), strict=True)]
                size = tensor_size(self.form, descriptor, len(cells))
                inputs = pack(descriptor, w, integral), self.c, self.nodes[cells], numbers
                rows, columns = map(dofs_of, self.form.arguments())
                tensor = call(integral, self.scalar_type, size, *inputs)
                np.add.at(matrix, np.ix_(rows, columns), tensor.reshape(len(rows), -1))
            self.domain.set_entities(INTEGRAL_TYPES.index(kind), np.ravel(listed), subdomain)
        return matrix

    def arguments(self, target="host"):
        terminal = self.translator.terminal
        coefficients = zip(self.form.coefficients(), self.w, strict=True)
        inputs = [(terminal(f), self.numbering(f)[0], values) for f, values in coefficients]
        constants = np.split(self.c, np.cumsum(constant_sizes(self.form), dtype=int))[:-1]
        constants = zip(self.form.constants(), constants, strict=True)
        inputs += [(terminal(c), None, values) for c, values in constants]
        rows, columns = (self.numbering(v)[0] for v in self.form.arguments())
        form, like = self.translator.form(self.form), np.zeros(1, self.scalar_type)
        return form, self.domain, rows, columns, inputs, like, target, 1


# The last have a macro element, one DoF on a box, and a function of doubles in a kernel of floats.
@pytest.mark.parametrize("seed", [*seeds(6), 214, 334, 703])
def test_random_operators_are_the_sums_of_their_element_matrices(seed):
    scalar_type, rng = scalar_type_for(seed), np.random.default_rng(seed)
    problem = Problem(random_bilinear_form(seed, "complex" in scalar_type), scalar_type, rng)
    expected = problem.matrix
    if seed % 3 == 2:
        matrix = _core.Matrix(*problem.arguments())
        values, found = np.ones(len(matrix.columns()), scalar_type), np.zeros_like(expected)
        matrix.assemble(values)
        rows = np.repeat(np.arange(len(found)), np.diff(matrix.row_starts()))
        found[rows, matrix.columns()] = values
        assert_close([(found, expected)], scalar_type, FLOOR)
        return
    operator = _core.Operator(*problem.arguments("opencl" if seed % 30 == 3 else "host"))
    apply = operator.apply_transpose if seed % 6 == 1 else operator.apply
    expected = expected.T if seed % 6 == 1 else expected
    x = rng.uniform(-1, 1, expected.shape[1]).astype(scalar_type)
    y = np.ones(expected.shape[0], scalar_type)
    apply(x, y)
    assert_close([(y, expected @ x)], scalar_type, FLOOR)
