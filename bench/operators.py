"""Matrix-free operators and reassembly over a whole mesh, beside libCEED and DOLFINx.

Each product is checked against its peer's. Times are the best of several rounds, in which the
contestants take turns, and include gathering, scattering and zeroing.
"""

import argparse
import functools
import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import with_dolfinx

FLAG_SETS = (["-O2"], ["-O3"], ["-O3", "-ffast-math", "-mprefer-vector-width=512"])
DEGREES = (1, 2, 3, 4, 6)
Call = Callable[[], object]


def best_seconds(*calls: Call, rounds: int = 5) -> list[float]:
    """The least time of each call."""

    def seconds(call: Call) -> float:
        times: list[float] = []
        while sum(times) < 0.05:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return min(times)

    return [min(own) for own in zip(*(map(seconds, calls) for _ in range(rounds)), strict=True)]


def require_equal(ours: Any, theirs: Any, name: str) -> None:
    """Stops the benchmark unless the results agree."""
    if not abs(ours - theirs).max() < 1e-10 * abs(theirs).max():
        raise SystemExit(f"{name}: the results differ")


def operator(form: Any, threads: int = 1) -> tuple[Any, Any]:
    """The operator, and a vector for it."""
    from gemcut.dolfinx import Operator

    op = Operator(form, threads=threads)
    return op, np.random.default_rng(0).uniform(-1, 1, op.shape[1])


def by_ffcx(form: Any, cell: str) -> Iterator[Any]:
    """The form with each set of flags, and with sums factorised if FFCx can."""
    from dolfinx import fem

    for factorised in (False, True) if cell == "hexahedron" else (False,):
        for flags in FLAG_SETS:
            yield fem.form(
                form,
                form_compiler_options={"sum_factorization": factorised},
                jit_options={"cffi_extra_compile_args": [*flags, "-march=native"]},
            )


def table(*heads: str) -> None:
    """Prints the head of a table in Markdown."""
    print(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")


def beside_ceed(dofs: float) -> None:
    """CEED's bake-off problems, and Laplace on tetrahedra."""
    import ceed
    from operator_cases import bake_off, lagrange, mass_or_laplace

    table("Million DoFs a second", "gemcut", "libCEED", "Ratio", "Stored bytes a DoF")
    ratios = []
    cases = [(name, degree) for degree in DEGREES for name in ("BP1", "BP3", "BP5")]
    for name, degree in [*cases, ("tetrahedra", 2), ("tetrahedra", 3)]:
        space = lagrange("tetrahedron" if name == "tetrahedra" else "hexahedron", degree, dofs)
        op, x = operator(mass_or_laplace(space, *bake_off(name, degree)))
        y = np.empty_like(x)
        times = []
        for back_end in ceed.BACK_ENDS:
            peer = ceed.Peer(space, back_end, *bake_off(name, degree))
            calls = functools.partial(op.matvec, x), functools.partial(peer.apply, x, y)
            times.append(best_seconds(*calls, rounds=2))
            require_equal(op @ x, y, name)
        ours, theirs = len(x) / np.min(times, axis=0) / 1e6
        ratios.append(ours / theirs)
        print(
            f"| {name}, degree {degree} | {ours:.0f} | {theirs:.1f} | {ours / theirs:.1f} "
            f"| {op.stored_bytes() / len(x):.0f} |"
        )
    print(f"\nOver the bake-off problems: {statistics.geometric_mean(ratios[: len(cases)]):.2f}")


def beside_actions(dofs: float) -> None:
    """Other operators, beside DOLFINx's assembly of their actions."""
    import ufl
    from dolfinx import fem
    from operator_cases import ACTIONS

    def assemble(y: Any, form: Any) -> None:
        y[:] = 0
        fem.assemble_vector(y, form)

    table("Million DoFs a second", "gemcut", "DOLFINx", "Ratio", "Stored bytes a DoF")
    for name, make in ACTIONS.items():
        a = make(dofs)
        op, x = operator(a)
        function = fem.Function(a.arguments()[1].ufl_function_space())
        function.x.array[:] = x
        y = np.empty_like(x)
        forms = by_ffcx(ufl.action(a, function), a.ufl_domain().ufl_cell().cellname)
        ours, *theirs = best_seconds(
            functools.partial(op.matvec, x), *(functools.partial(assemble, y, f) for f in forms)
        )
        require_equal(op @ x, y, name)
        print(
            f"| {name} | {len(x) / ours / 1e6:.1f} | {len(x) / min(theirs) / 1e6:.1f} "
            f"| {min(theirs) / ours:.1f} | {op.stored_bytes() / len(x):.0f} |"
        )


def beside_matrices(dofs: float) -> None:
    """Reassembly into a pattern that exists."""
    from dolfinx import fem
    from operator_cases import MATRICES

    def assemble(matrix: Any, form: Any) -> None:
        matrix.set_value(0)
        fem.assemble_matrix(matrix, form)

    table("Milliseconds to reassemble", "gemcut", "DOLFINx", "Ratio")
    for name, make in MATRICES.items():
        a = make(dofs)
        op, x = operator(a)
        ours = op.assemble()
        forms = list(by_ffcx(a, "tetrahedron"))
        theirs = fem.create_matrix(forms[0])
        own, *others = best_seconds(
            functools.partial(op.assemble, out=ours),
            *(functools.partial(assemble, theirs, form) for form in forms),
            rounds=2,
        )
        require_equal(ours @ x, theirs.to_scipy() @ x, name)
        print(f"| {name} | {1e3 * own:.0f} | {1e3 * min(others):.0f} | {min(others) / own:.1f} |")


def with_threads(dofs: float) -> None:
    """Two threads beside one."""
    from operator_cases import ACTIONS, MATRICES, bake_off, lagrange, mass_or_laplace

    forms = {
        f"{name}, degree {degree}": mass_or_laplace(
            lagrange("hexahedron", degree, dofs), *bake_off(name, degree)
        )
        for name, degree in (("BP1", 4), ("BP3", 2), ("BP3", 4), ("BP5", 6))
    }
    forms |= {name: make(dofs) for name, make in ACTIONS.items()}
    table("Two threads", "Speed-up")
    for name, form in forms.items():
        (one, x), (two, _) = operator(form, 1), operator(form, 2)
        times = best_seconds(functools.partial(one.matvec, x), functools.partial(two.matvec, x))
        print(f"| {name} | {times[0] / times[1]:.2f} |")
    for name in ("Poisson, P2", "neo-Hookean Jacobian, P2"):
        form = MATRICES[name](dofs)
        both = [operator(form, threads)[0] for threads in (1, 2)]
        times = best_seconds(*(functools.partial(op.assemble, op.assemble()) for op in both))
        print(f"| Reassembling {name} | {times[0] / times[1]:.2f} |")


def resident_bytes() -> int:
    """Of this process."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def growth(dofs: float) -> None:
    """Time and memory from a tenth of the size to ten times it."""
    from operator_cases import bake_off, lagrange, mass_or_laplace

    table("For each DoF", "DoFs", "Binding, ns", "Product, ns", "Bytes held")
    for name, degree in (("BP3", 4), ("tetrahedra", 3)):
        for size in (dofs / 100, dofs / 10, dofs, 10 * dofs):
            space = lagrange("tetrahedron" if name == "tetrahedra" else "hexahedron", degree, size)
            op, x = operator(mass_or_laplace(space, *bake_off(name, degree)))
            before, start = resident_bytes(), time.perf_counter()
            op.matvec(x)
            binding, held = time.perf_counter() - start, resident_bytes() - before
            (product,) = best_seconds(functools.partial(op.matvec, x))
            if size > dofs / 100:  # The first run fills the kernel cache.
                print(
                    f"| {name}, degree {degree} | {len(x)} | {1e9 * binding / len(x):.0f} "
                    f"| {1e9 * product / len(x):.1f} | {held / len(x):.0f} |"
                )


def main() -> None:
    """Prints the tables that are asked for, or all."""
    tables = {
        "ceed": beside_ceed,
        "actions": beside_actions,
        "matrices": beside_matrices,
        "threads": with_threads,
        "growth": growth,
    }
    parser = argparse.ArgumentParser(prog="./run bench operators", description=__doc__)
    parser.add_argument("tables", nargs="*", choices=list(tables), metavar="|".join(tables))
    parser.add_argument("--dofs", type=float, default=1e6)
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        tables[name](arguments.dofs)


if __name__ == "__main__":
    with_dolfinx.run(main)
