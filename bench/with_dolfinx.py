"""Runs a benchmark that needs DOLFINx, in the environment that `./run test all` uses."""

import os
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(main: Callable[[], None]) -> None:
    """Calls `main` if DOLFINx is here. If not, it installs it, and starts again there."""
    if find_spec("dolfinx"):
        main()
        return
    subprocess.run(["bash", ROOT / "tests" / "dolfinx" / "install.sh"], check=True)
    python = ROOT / "build" / "dolfinx" / "bin" / "python"
    path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    os.execve(python, [str(python), *sys.argv], {**os.environ, "PYTHONPATH": "", "PATH": path})
