"""Times coffee and cgen as they build and print the same module of 100,000 statements.

cgen holds an expression as a finished string, so it has less left to do when it prints.
"""

import subprocess
import time
from pathlib import Path
from typing import Any

import cgen

ROUNDS = 9
PROGRAM = Path(__file__).parents[1] / "build/dev/bench/gemcut_bench_coffee"
c: Any = cgen  # Its annotations ask for nodes where its manual passes strings.


def loop(index: str, *body: Any) -> Any:
    """From 0 up to n."""
    start = c.InlineInitializer(c.Value("int", index), "0")
    return c.For(start, f"{index} < n", f"++{index}", c.Block(body))


def kernel(number: int) -> Any:
    """As in coffee.cpp."""
    stages = []
    for stage in range(9):
        s, t, entry = f"s{stage}", f"t{stage}", "A[i * n + j]"
        columns = loop(
            "j",
            c.Initializer(c.Const(c.Value("double", t)), f"{s} * phi[j + {stage}]"),
            c.If(
                "i == j",
                c.Block([c.Statement(f"{entry} += {t}")]),
                c.Block([c.Statement(f"{entry} -= {t} * w[q]")]),
            ),
        )
        points = loop(
            "q",
            c.Initializer(c.Value("double", s), "w[q] * 0.5"),
            c.Statement(f"{s} *= phi[q + {number}]"),
            loop("i", c.Assign(s, f"fabs({s} - phi[i])"), columns),
        )
        stages += [c.LineComment(f"Stage {stage}"), points]
    inputs = [c.Const(c.Pointer(c.Value("double", name))) for name in ("w", "phi")]
    parameters = [c.Pointer(c.Value("double", "A")), *inputs, c.Value("int", "n")]
    head = c.FunctionDeclaration(c.Value("void", f"kernel{number}"), parameters)
    return c.FunctionBody(head, c.Block(stages))


def time_cgen() -> tuple[float, float, str]:
    """The seconds to build and to print, and the text."""
    start = time.perf_counter()
    module = c.Module([kernel(number) for number in range(1000)])
    built = time.perf_counter()
    text = str(module)
    return built - start, time.perf_counter() - built, text


def time_coffee() -> tuple[float, float, str]:
    """The same, in a new process."""
    times, text = subprocess.check_output([PROGRAM], text=True).split("\n", 1)
    building, printing = map(float, times.split())
    return building, printing, text


def without_layout(text: str) -> str:
    """Less white space, and with `const` on the one side."""
    return "".join(text.replace("double const", "const double").split())


def main() -> None:
    """The two take turns, so that noise hits both, and each one's best time counts."""
    theirs, ours = zip(*((time_cgen(), time_coffee()) for _ in range(ROUNDS)), strict=True)
    if without_layout(ours[0][2]) != without_layout(theirs[0][2]):
        raise SystemExit("coffee and cgen printed different programs")
    print(f"{'':8}{'cgen':>11}{'coffee':>11}{'ratio':>8}")
    for k, task in enumerate(("build", "print")):
        slow, fast = (min(times[k] for times in side) for side in (theirs, ours))
        print(f"{task:8}{slow * 1e3:8.1f} ms{fast * 1e3:8.1f} ms{slow / fast:8.1f}")


if __name__ == "__main__":
    main()
