"""Random forms give the same tensors from gemcut's kernels, gem's interpreter and FFCx.

A seed stands for a group of forms, which share their options and one run of the C compiler.
"""

import contextlib

import numpy as np
import pytest
from cells import random_place
from compare import (
    assert_close,
    compared,
    constant_sizes,
    place_of_expression,
    random_values,
    tensors,
)
from compilers import UNSNAPPED, compile_c, ffcx_source, is_form, load, with_gemcut
from descriptors import INTEGRAL_TYPES, call, pack
from random_forms import FLOOR, RandomForm, scalar_type_for
from seeds import seeds
from ufl.algorithms.check_arities import ArityMismatch

from gemcut import _core
from gemcut.ufcx import core_options, named_expression, named_form

GROUP = 20
ARCHES = ("native", "avx2", "avx512", "sse2", "iso", "neon")


def is_beyond_ffcx(number):
    return number % 5 == 4


def assert_like_the_interpreter(item, ours, options):
    scalar_type, rng = options["scalar_type"], np.random.default_rng(1)

    def compare(named, functions, integral, sides, place, *which):
        w, c = random_values(functions, sides, scalar_type, (0.4, 0), rng)
        constants = np.split(c, np.cumsum(constant_sizes(functions), dtype=int))[:-1]
        arrays = [place[0], *w, *constants, *place[1:]]
        arrays = [np.ravel(array).astype(complex).tolist() for array in arrays]
        expected = np.array(_core.interpret(named, core_options(options), arrays, *which))
        w = pack(ours, w, integral)
        found = call(integral or ours, scalar_type, expected.size, w, c, *place, start=1)
        assert_close([(found, expected)], scalar_type, FLOOR)

    if not is_form(item):
        compare(named_expression("a", *item, {}), item[0], None, 1, place_of_expression(*item, rng))
        return
    named = named_form("a", item, {})
    for (kind, subdomain, cell), integral in ours.table():
        sides = 2 if kind == "interior_facet" else 1
        nodes, *where = random_place(item.ufl_domain(), kind, cell, True, rng)
        place = [nodes, *(array[:sides] for array in where)]
        compare(named, item, integral, sides, place, INTEGRAL_TYPES.index(kind), subdomain, cell)


def assert_like_the_peer(item, ours, theirs, scalar_type):
    """Their descriptions may differ, since each finds other coefficients to have vanished."""
    assert_close(tensors(item, ours, theirs, scalar_type, (0.4, 0), 1), scalar_type, FLOOR)


def peers_of(items, scalar_type, library):
    """FFCx's descriptors, by number, of the items that it can compile."""
    sources = {}
    for number, item in items.items():
        # UFL's ArityMismatch is no Exception.
        with contextlib.suppress(Exception, ArityMismatch):
            options = UNSNAPPED | {"scalar_type": scalar_type}
            sources[number] = ffcx_source(item, f"case_{number}", options)
    compile_c("".join(sources.values()), library, "-O0")
    peers = load(library, [items[k] for k in sources], [f"case_{k}" for k in sources])
    return dict(zip(sources, peers, strict=True))


@pytest.mark.parametrize("seed", seeds(4))
def test_random_forms_agree_with_the_interpreter_and_ffcx(seed, tmp_path):
    scalar_type = scalar_type_for(seed)
    options = {"scalar_type": scalar_type, "arch": ARCHES[seed % len(ARCHES)]}
    numbers = range(GROUP * seed, GROUP * (seed + 1))
    items = {k: RandomForm(k, "complex" in scalar_type, is_beyond_ffcx(k)).item() for k in numbers}
    ours = with_gemcut(list(items.values()), "-O0 -march=native", **options)
    usual = {k: item for k, item in items.items() if not is_beyond_ffcx(k)}
    peers = peers_of(usual, scalar_type, tmp_path / "ffcx.so")
    assert len(peers) > len(usual) / 2

    faults = []
    for (number, item), descriptor in zip(items.items(), ours, strict=True):
        try:
            assert_like_the_interpreter(item, descriptor, options)
            if number in peers:
                assert_like_the_peer(item, descriptor, peers[number], scalar_type)
                compared.append(number)
        except AssertionError as fault:
            faults.append(f"form {number}: {fault}")
    assert not faults, "\n".join(faults)
