"""Time from a UFL form to C text, in process, and from there to a library, beside FFCx's."""

import argparse
import fnmatch
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from compilers import compile_c, ffcx_source, gemcut_source
from kernels import PLAIN
from suite import CASES

ROUNDS = 3


def measure(generate: Callable[[Any], str], build_form: Callable[[], Any]) -> tuple[float, float]:
    """The seconds to generate the C, at best, and the seconds to compile it."""
    times = []
    for _ in range(ROUNDS):
        form = build_form()  # Anew, since UFL caches its analyses in the form.
        start = time.perf_counter()
        source = generate(form)
        times.append(time.perf_counter() - start)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        compile_c(source, Path(folder) / "case.so", PLAIN)
        return min(times), time.perf_counter() - start


def main() -> None:
    """Prints a table in Markdown."""
    parser = argparse.ArgumentParser(prog="./run bench compile", description=__doc__)
    parser.add_argument("--only", default="*", help="a glob over the cases' names")
    print(f"| {'Case':30} | gemcut, ms | FFCx, ms | cc on gemcut's, ms | cc on FFCx's, ms |")
    print(f"|{'-' * 32}|--:|--:|--:|--:|")
    to_text, to_library = [], []
    for name in fnmatch.filter(CASES, parser.parse_args().only):
        ours = measure(lambda form: gemcut_source([form]), CASES[name])
        theirs = measure(lambda form: ffcx_source(form, "case", {}), CASES[name])
        to_text.append(theirs[0] / ours[0])
        to_library.append(sum(theirs) / sum(ours))
        cells = [f"{1e3 * seconds:10.1f}" for seconds in (ours[0], theirs[0], ours[1], theirs[1])]
        print(f"| {name:30} | {' | '.join(cells)} |", flush=True)
    print()
    for what, ratios in (("C text", to_text), ("a library", to_library)):
        mean, worst = statistics.geometric_mean(ratios), min(ratios)
        print(
            f"To {what}: {mean:.2f} times as fast in the geometric mean, and {worst:.2f} at least."
        )


if __name__ == "__main__":
    main()
