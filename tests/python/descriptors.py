"""The structs of ufcx.h, and calls of their kernels as DOLFINx makes them."""

import ctypes as ct
import mmap

import numpy as np

INTEGRAL_TYPES = ("cell", "exterior_facet", "interior_facet", "vertex", "ridge")
SCALAR_TYPES = ("float32", "float64", "complex64", "complex128")
INTS, STRINGS = ct.POINTER(ct.c_int), ct.POINTER(ct.c_char_p)
KERNELS = [(name, ct.c_void_p) for name in SCALAR_TYPES]


class Integral(ct.Structure):
    _fields_ = (
        ("enabled_coefficients", ct.POINTER(ct.c_bool)),
        *KERNELS,
        ("needs_facet_permutations", ct.c_bool),
        ("coordinate_element_hash", ct.c_uint64),
        ("domain", ct.c_uint8),
    )


class Form(ct.Structure):
    _fields_ = (
        ("signature", ct.c_char_p),
        ("rank", ct.c_int),
        ("num_coefficients", ct.c_int),
        ("original_coefficient_positions", INTS),
        ("coefficient_names", STRINGS),
        ("num_constants", ct.c_int),
        ("constant_ranks", INTS),
        ("constant_shapes", ct.POINTER(INTS)),
        ("constant_names", STRINGS),
        ("finite_element_hashes", ct.POINTER(ct.c_uint64)),
        ("form_integrals", ct.POINTER(ct.POINTER(Integral))),
        ("form_integral_ids", INTS),
        ("form_integral_offsets", INTS),
    )

    def table(self):
        """Each integral, after its type, its subdomain id and its entity's cell type."""
        offsets = self.form_integral_offsets
        return [
            ((name, self.form_integral_ids[i], integral.domain), integral)
            for t, name in enumerate(INTEGRAL_TYPES)
            for i in range(offsets[t], offsets[t + 1])
            for integral in [self.form_integrals[i].contents]
        ]

    def needs_permutations(self):
        return any(integral.needs_facet_permutations for _, integral in self.table())

    def description(self):
        """All that a caller can read, but for the table of integrals."""
        ranks = self.constant_ranks[: self.num_constants]
        return functions_of(self) | {
            "constant shapes": [self.constant_shapes[i][:r] for i, r in enumerate(ranks)],
            "hashes": self.finite_element_hashes[: self.rank + self.num_coefficients],
            "coordinate hashes": {i.coordinate_element_hash for _, i in self.table()},
        }


class Expression(ct.Structure):
    _fields_ = (
        *KERNELS,
        ("num_coefficients", ct.c_int),
        ("num_constants", ct.c_int),
        ("original_coefficient_positions", INTS),
        ("coefficient_names", STRINGS),
        ("constant_names", STRINGS),
        ("num_points", ct.c_int),
        ("entity_dimension", ct.c_int),
        ("points", ct.POINTER(ct.c_double)),
        ("value_shape", INTS),
        ("num_components", ct.c_int),
        ("rank", ct.c_int),
        ("coordinate_element_hash", ct.c_uint64),
    )

    def description(self):
        return functions_of(self) | {
            "points": (self.num_points, self.entity_dimension),
            "coordinates": self.points[: self.num_points * self.entity_dimension],
            "shape": self.value_shape[: self.num_components],
            "coordinate hash": self.coordinate_element_hash,
        }


def functions_of(descriptor):
    count = descriptor.num_coefficients
    return {
        "rank": descriptor.rank,
        "positions": descriptor.original_coefficient_positions[:count],
        "coefficient names": descriptor.coefficient_names[:count],
        "constant names": descriptor.constant_names[: descriptor.num_constants],
    }


def pack(descriptor, coefficients, integral=None):
    """The array `w`, from the values of all coefficients. Those not enabled are NaN."""
    parts = [
        coefficients[position]
        * (np.nan if integral and not integral.enabled_coefficients[i] else 1)
        for i, position in enumerate(functions_of(descriptor)["positions"])
    ]
    return np.concatenate([[], *parts])


def fenced(values, dtype):
    """A copy that ends at an unreadable page, so that reading past its end crashes."""
    array = np.ravel(values).astype(dtype)
    size = -(-array.nbytes // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, size + mmap.PAGESIZE), dtype=np.uint8)
    if ct.CDLL(None).mprotect(ct.c_void_p(memory.ctypes.data + size), mmap.PAGESIZE, 0):
        raise OSError("mprotect failed")
    copy = memory[size - array.nbytes : size].view(dtype)
    copy[:] = array
    return copy


def call(owner, scalar_type, size, w, c, nodes, entities=None, permutations=(0, 0), start=0):
    """What the kernel of an integral or an expression adds to a tensor that is full of `start`."""
    assert np.isfinite(start), "the reference is not finite"
    guard = 65  # Odd, so that the tensor is not aligned for vectors.
    buffer = np.full(size + 2 * guard, start, dtype=scalar_type)
    tensor = buffer[guard:-guard]
    arrays = [tensor, fenced(w, scalar_type), fenced(c, scalar_type)]
    arrays.append(fenced(nodes, np.finfo(scalar_type).dtype))
    if entities is not None:
        arrays += [fenced(entities, np.intc), fenced(permutations, np.uint8)]
    pointers = [array.ctypes.data for array in arrays] + [None] * (7 - len(arrays))
    kernel = getattr(owner, scalar_type)
    assert kernel, f"there is no {scalar_type} kernel"
    ct.CFUNCTYPE(None, *[ct.c_void_p] * 7)(kernel)(*pointers)
    assert (np.r_[buffer[:guard], buffer[-guard:]] == buffer.dtype.type(start)).all(), "overrun"
    return tensor - buffer[0]
