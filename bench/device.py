"""Checks and times operators, element matrices and contractions on an OpenCL or a CUDA device.

With --export it runs nothing there, but writes a folder whose replay.sh does so on another machine.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAM = ROOT / "build/dev/bench/device/gemcut_bench_device"
MAPPINGS = ["automatic", "cpu", "gpu"]
DRIVERS = ["accelerator.?pp", "cache.hpp", "driver.hpp", "*_driver.cpp", "*_absent.cpp"]


def add_sources(folder: Path) -> None:
    """The program that replays a recording: gemcut's own drivers, and the headers they need."""
    places = {
        ".": ["bench/device/replay.*", "bench/device/table.*"],
        "gemcut/backends": [f"backends/{pattern}" for pattern in DRIVERS],
        "gemcut/gem": ["gem/error.hpp"],
    }
    for place, patterns in places.items():
        (folder / place).mkdir(parents=True, exist_ok=True)
        for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
            shutil.copy(path, folder / place)
    for library in ("fmt", "CL"):
        shutil.copytree(Path("/usr/include") / library, folder / library)


def main() -> None:
    """An exported folder is for a GPU, so its sizes are ten times those of a run here."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the cases whose names hold one of these")
    parser.add_argument("--target", choices=["opencl", "cuda"], default="opencl")
    parser.add_argument("--mapping", choices=MAPPINGS, default="automatic")
    parser.add_argument("--dofs", type=float, help="a tenth as many elements are in a batch")
    parser.add_argument("--export", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    dofs = int(given.dofs or (1e7 if given.export else 1e6))

    def run(folder: str) -> None:
        numbers = map(str, (MAPPINGS.index(given.mapping), dofs, dofs // 10))
        if subprocess.call([PROGRAM, given.target, *numbers, folder, *given.names]) != 0:
            sys.exit(1)

    if not given.export:
        run("")
    elif given.export.exists():
        parser.error(f"{given.export} exists already")
    else:
        with tempfile.TemporaryDirectory() as draft:
            run(draft)
            add_sources(Path(draft))
            shutil.copytree(draft, given.export)


if __name__ == "__main__":
    main()
