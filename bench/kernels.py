"""Time per call of gemcut's kernels, beside FFCx's at their best."""

import argparse
import contextlib
import fnmatch
import platform
import statistics
from pathlib import Path
from typing import Any

import others
import suite
from compare import assert_alike
from compilers import with_ffcx, with_gemcut
from timing import seconds_per_call, seconds_per_multiply_add

from gemcut import Error
from gemcut.ufcx import Writer

PLAIN = "-O2 -march=native -fno-math-errno"
WIDTHS = (
    [f" -mprefer-vector-width={n}" for n in (256, 512)] if platform.machine() == "x86_64" else [""]
)
FFCX_FLAGS = [PLAIN, *(f"-O3 -march=native -ffast-math{width}" for width in WIDTHS)]
FFCX_DEFAULTS = {"table_rtol": 1e-6, "table_atol": 1e-9}


def count_instructions(form: Any, options: dict[str, str]) -> float:
    """The arithmetic instructions in a call of each of the form's kernels, by gemcut's count."""
    costs: list[str] = []
    writer = Writer(
        "case",
        options,
        observer=lambda stage, text: costs.append(text) if stage == "cost" else None,
    )
    writer.add_form("a", form)
    return sum(
        float(line.split()[0])
        for text in costs
        for line in text.splitlines()
        if line.endswith("operations")
    )


def peers(form: Any, flag_sets: list[str], scalar_type: str) -> list[Any]:
    """FFCx's kernels under each set of flags, and with sum factorisation where it can do that."""
    options = FFCX_DEFAULTS | {"scalar_type": scalar_type}
    found = [with_ffcx([form], flags, **options)[0] for flags in flag_sets]
    if form.ufl_domain().ufl_coordinate_element().has_tensor_product_factorisation:
        with contextlib.suppress(AssertionError, RuntimeError):
            found += [with_ffcx([form], f, sum_factorization=True, **options)[0] for f in flag_sets]
    return found


def plot(ratios: dict[str, float], path: Path) -> None:
    """Draws the ratios as bars."""
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gemcut", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 0.8 + 0.22 * len(ratios)), layout="constrained")
    axes.bar_label(axes.barh(list(ratios), list(ratios.values())), fmt="%.1f", padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xlabel="times as fast as FFCx at its best", ylim=(len(ratios) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    """Prints a table in Markdown."""
    parser = argparse.ArgumentParser(prog="./run bench kernels", description=__doc__)
    parser.add_argument("--only", default="*", help="a glob over the cases' names")
    parser.add_argument("--others", action="store_true", help="ten forms from outside the suite")
    parser.add_argument("--arch", default="native")
    parser.add_argument("--cflags", help="the same flags for both sides")
    parser.add_argument("--scalar_type", default="float64")
    parser.add_argument("--plot", type=Path, help="a file to draw the ratios in")
    arguments = parser.parse_args()
    scalar_type = arguments.scalar_type
    options = {"arch": arguments.arch, "scalar_type": scalar_type}
    cases = others.CASES if arguments.others else suite.CASES

    peak = seconds_per_multiply_add()
    print(f"The core's peak is {1e-9 / peak:.1f} vector multiply-adds a nanosecond.\n")
    print(
        f"| {'Case':30} | gemcut, ns | FFCx, ns | Ratio | Of peak |\n|{'-' * 32}|--:|--:|--:|--:|"
    )
    ratios = {}
    for name in fnmatch.filter(cases, arguments.only):
        form = cases[name]()
        try:
            (ours,) = with_gemcut([form], arguments.cflags or PLAIN, **options)
        except Error as refusal:  # Some forms have no meaning in complex numbers.
            print(f"| {name:30} | {refusal} |")
            continue
        assert_alike(form, ours, with_ffcx([form], scalar_type=scalar_type)[0], scalar_type, 0.02)
        theirs = peers(form, [arguments.cflags] if arguments.cflags else FFCX_FLAGS, scalar_type)
        time, *times = seconds_per_call(form, [ours, *theirs], scalar_type)
        ratios[name] = min(times) / time
        share = count_instructions(form, options) * peak / time
        nanoseconds = f"{time * 1e9:10.0f} | {min(times) * 1e9:8.0f}"
        print(f"| {name:30} | {nanoseconds} | {ratios[name]:5.1f} | {share:7.0%} |", flush=True)
    mean, worst = statistics.geometric_mean(ratios.values()), min(ratios.values())
    print(f"\nThe geometric mean of the ratios is {mean:.2f}, and the least is {worst:.2f}.")
    if arguments.plot:
        plot(ratios, arguments.plot)


if __name__ == "__main__":
    main()
