"""Runs the examples of one page in an empty folder, with empty caches."""

import os
import re
import subprocess
import sys
from pathlib import Path

import manual


def in_any_order(line):
    """Its words and signs, sorted, without brackets or the numbers of generated names."""
    return " ".join(sorted(re.findall(r"\w+|[^\s()]", re.sub(r"(table|%)\d+|_\d+", r"\1", line))))


def shows(block, text):
    """Whether the block is the text, where a line of `...` stands for any lines."""
    plain = in_any_order if "reordered" in block.marks else str.strip if block.quoted_file else str
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(plain(line)) + r"\n"
        for line in block.text.splitlines()
    )
    found = "".join(plain(line) + "\n" for line in text.rstrip().splitlines())
    return re.fullmatch(pattern, found) is not None


def check_outputs(block, printed):
    for output in block.outputs:
        assert shows(output, printed), f"{output} differs from what is printed:\n{printed}"


def run(command, folder, block):
    variables = {name: str(folder / "cache") for name in ("GEMCUT_CACHE_DIR", "POCL_CACHE_DIR")}
    variables |= {name: str(folder) for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME")}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=300
    )
    fails = "fails" in block.marks
    assert (done.returncode != 0) == fails, f"{block}:\n{done.stdout}{done.stderr}"
    return done.stderr if fails else done.stdout


def run_program(name, blocks, folder):
    printed = run([manual.ROOT / "build/dev/tests/manual" / name], folder, blocks[0])
    for block, part in zip(blocks, printed.split(manual.END_OF_BLOCK)[:-1], strict=True):
        check_outputs(block, part)


def scripts_of(page, with_dolfinx):
    blocks = manual.blocks_of(page)
    return [b for b in blocks if b.is_script and ("dolfinx" in b.marks) == with_dolfinx]


def run_scripts(blocks, folder, shell_functions=""):
    manual.write_files(blocks[0].page, folder)
    shell_functions += '\ngemcut() { python -m gemcut "$@"; }\n'
    for block in blocks:
        if block.language == "sh":
            command = ["bash", "-euo", "pipefail", "-c", shell_functions + block.text]
        else:
            command = [sys.executable, "-c", block.text]
        check_outputs(block, run(command, folder, block))
