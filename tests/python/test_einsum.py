"""gemcut.einsum against numpy.einsum."""

import random

import numpy as np
import pytest
from seeds import seeds
from target import TARGET

import gemcut
from gemcut._einsum import _engine_for


def check(subscripts, *arrays, target=TARGET):
    expected = np.einsum(subscripts, *arrays)
    found = gemcut.einsum(subscripts, *arrays, target=target)
    assert type(found) is type(expected)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype.newbyteorder("="))
    if found.dtype.kind in "fc":
        tolerance = 200 * np.finfo(found.dtype).eps * np.abs(expected).max(initial=1)
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
    else:
        np.testing.assert_array_equal(found, expected)


def filled(shape, dtype="d", seed=0):
    real, imaginary = np.random.default_rng(seed).uniform(-2, 2, (2, *shape))
    if np.dtype(dtype).kind == "c":
        return np.asarray(real + 1j * imaginary, dtype)
    return np.asarray(real > 1 if dtype == "?" else real).astype(dtype)


def strided(rng, shape, dtype):
    """Dense, or with its axes permuted, stepped, reversed or repeated in memory."""
    if rng.random() < 0.5:
        return filled(shape, dtype, rng.randrange(99))
    order = rng.sample(range(len(shape)), len(shape))
    steps = [rng.choice([1, 1, 1, 2, -1, 0]) for _ in shape]
    whole = filled([shape[k] * abs(steps[k]) if steps[k] else 1 for k in order], dtype)
    view = whole.transpose(np.argsort(order))[(*(slice(None, None, s or 1) for s in steps), ...)]
    return np.broadcast_to(view, shape)


def random_einsum(seed):
    rng = random.Random(seed)
    extents = {c: rng.choice([1, 2, 3, 3, 4, 5, 8, 9, 13, 22]) for c in rng.sample("abijkXZ", 4)}
    extents[rng.choice(list(extents))] = rng.choice([0, 7, 16, 37, 131, 300])
    batch = [rng.choice([1, 2, 5]) for _ in range(rng.choice([0, 0, 1, 2]))]
    dtypes = rng.choice(["d", "d", "d", "f", "dfi", "Dd", "Ff", "il", "?", "?id"])
    terms, arrays = [], []
    for _ in range(rng.choice([1, 2, 2, 2, 3, 4])):
        letters = rng.sample(list(extents), rng.randint(0, 3))
        letters += letters[:1] if rng.random() < 0.1 else []
        stretched = rng.choice(letters) if letters and rng.random() < 0.1 else None
        shape = [1 if c == stretched else extents[c] for c in letters]
        if batch and rng.random() < 0.8:
            at = rng.choice([0, 0, rng.randint(0, len(letters))])
            letters.insert(at, "...")
            shape[at:at] = batch[rng.choice([0, 0, 1]) :]
        terms.append("".join(letters))
        arrays.append(strided(rng, shape, rng.choice(dtypes)))
    subscripts = rng.choice([",", " , "]).join(terms)
    if rng.random() < 0.75:
        output = [c for c in extents if c in subscripts and rng.random() < 0.6] + ["..."]
        subscripts += "->" + "".join(rng.sample(output, len(output)))
    return subscripts, *arrays


@pytest.mark.target
@pytest.mark.parametrize("seed", seeds(25))
def test_random_einsums_agree_with_numpy(seed):
    check(*random_einsum(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1000, 1250))
def test_more_random_einsums_agree_with_numpy(seed):
    check(*random_einsum(seed))


BATCHED = [
    ("eij,ejk->eik", (3, 3), (3, 3)),
    ("eij,ej->ei", (20, 20), (20,)),
    ("eki,ekl,elj->eij", (6, 10), (6, 6), (6, 10)),
    ("ei,ej->ij", (3,), (11,)),
]


@pytest.mark.target
@pytest.mark.parametrize("case", BATCHED, ids=lambda case: case[0])
def test_one_kernel_serves_every_batch(case):
    subscripts, *shapes = case
    engine = _engine_for(TARGET)
    before = engine.kernel_count()
    sizes = [200, 1001, 4099] + ([1, 2, 7, 8, 9, 64] if "->e" in subscripts else [])
    for count in sizes:
        check(subscripts, *(filled((count, *shape), seed=k) for k, shape in enumerate(shapes)))
    assert engine.kernel_count() <= before + 1


@pytest.mark.target
def test_an_axis_that_keeps_changing_becomes_a_size():
    engine = _engine_for(TARGET)
    before = engine.kernel_count()
    for count in range(2, 40):
        check("i,i", filled((count,), "l"), filled((count,), "l", 1))
    assert engine.kernel_count() <= before + 4


@pytest.mark.target
def test_large_products_and_long_sums():
    check("ij,kj", filled((203, 530)), filled((141, 530)))
    check("ij,jk", filled((35, 35)), filled((35, 401)))
    check("i,i", filled((100_003,)), filled((100_003,)))
    check("ij->j", filled((1001, 133)))


@pytest.mark.target
def test_operands_that_need_converting():
    check(",i", 2, [1.5, 2.5])
    check("i,i", np.full(3, 100, np.int8), np.full(3, 100, np.int8))
    check("i,i", np.full(3, 2**63 + 5, np.uint64), np.full(3, 3, np.uint8))
    check("i,i", np.ones(3, np.float16), np.ones(3, np.int8))
    check("i,i", np.arange(3, dtype=">f8"), np.ones(3, [("a", "i1"), ("b", "f8")])["b"])
    assert gemcut.einsum(np.eye(3), [0, 0]) == 3
    assert gemcut.einsum(np.ones((2, 3)), [..., 30], [30, ...]).shape == (3, 2)
    with pytest.raises(TypeError, match="dtype object"):
        gemcut.einsum("i", np.array([None]))


@pytest.mark.target
def test_the_result_is_new_and_an_empty_sum_is_zero():
    a = np.arange(4.0)
    assert not np.shares_memory(gemcut.einsum("i", a), a)
    check("i,j->i", np.full(2, np.inf), np.ones(0))
    check("i,i", np.array([np.inf, 1]), np.array([1.0, 2]))


@pytest.mark.parametrize(
    ("subscripts", "shapes", "message"),
    [
        ("ij,jk", [(2, 3), (2, 3)], "'j' has the extent 2 in operand 1"),
        ("ii", [(1, 3)], "'i' has the extent 3 in operand 0"),
        ("...,...", [(2,), (3,)], "'...' has the extent 3"),
        ("i,j", [(2,)], "name 2 operands, but 1 are given"),
        ("i", [], "but 0 are given"),
        ("i", [(2, 2)], "has 2 axes, but 1 subscripts"),
        ("...ij", [(2,)], "has 1 axes, but 2 subscripts"),
        ("i->j", [(2,)], "the output has 'j', but no operand does"),
        ("i->ii", [(2,)], "'i' twice"),
        ("...i->i", [(2, 2)], "lacks a '...'"),
        ("i..", [(2,)], "not part of its one"),
        ("...i...", [(2,)], "not part of its one"),
        ("i- >i", [(2,)], "has '-'"),
        ("i->i->i", [(2,)], "the output has '-'"),
        ("i1", [(2, 2)], "must be letters"),
        ("é", [(2,)], "the byte 0xc3"),
    ],
)
def test_bad_subscripts_are_refused_as_numpy_refuses_them(subscripts, shapes, message):
    arrays = [np.ones(shape) for shape in shapes]
    with pytest.raises(ValueError):
        np.einsum(subscripts, *arrays)
    with pytest.raises(ValueError, match=message):
        gemcut.einsum(subscripts, *arrays)


def random_subscripts(rng):
    """Mostly tokens, with some arbitrary bytes."""
    tokens = [b"i", b"j", b"K", b"...", b",", b"->", b" ", b".", b"-", b">", None]
    drawn = rng.choices(tokens, [5, 4, 2, 3, 3, 2, 1, 0.2, 0.2, 0.1, 0.7], k=rng.randint(0, 8))
    return b"".join(token or rng.randbytes(rng.choice([1, 1, 1, 9])) for token in drawn)


@pytest.mark.parametrize("seed", seeds(1))
def test_the_parser_accepts_just_what_numpy_does(seed):
    """The operands are empty, so nothing is compiled."""
    rng = random.Random(seed)
    accepted = 0
    for _ in range(20_000):
        raw = random_subscripts(rng)
        text = rng.choice([raw, raw.decode("utf-8", "surrogateescape")])
        arrays = [np.ones((0,) * rng.randint(1, 2)) for _ in range(raw.count(b",") + 1)]
        try:
            np.einsum(raw.replace(b"\0", b"?"), *arrays)  # It would stop reading at a null byte.
        except (ValueError, OverflowError):  # The second is from its message for a high byte.
            with pytest.raises(ValueError, match="einsum"):
                gemcut.einsum(text, *arrays)
        else:
            check(text, *arrays)
            accepted += 1
    assert accepted > 500


def test_targets():
    check("eij,ej->ei", filled((5, 3, 3)), filled((5, 3)), target="opencl")
    with pytest.raises(ValueError, match="'abacus'"):
        gemcut.einsum("i", np.ones(2), target="abacus")
