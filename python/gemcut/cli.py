"""The `gemcut` command: compiles UFL form files to UFCx, with the options of `ffcx`."""

import argparse
import json
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gemcut import Error, _core, form_file
from gemcut.device_files import DeviceWriter
from gemcut.ufcx import Writer

# The passes whose results `--show` has a plain word for.
STAGES = {"algebra": "unroll_short_sums", "loops": "register_tile"}


def make_parser() -> argparse.ArgumentParser:
    """The command's options."""
    parser = argparse.ArgumentParser(
        prog="gemcut", description="Compiles each UFL form file FILE.py to FILE.h and FILE.c."
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE.py")
    add("-i", "--input", nargs="*", type=Path, default=[], help="the files, if -o or -n is given")
    add("-d", "--dir", type=Path, default=Path(), help="where to write (default: here)")
    add("-o", "--outfile", nargs="*", help="for each file, the stem of its output")
    add("-n", "--namespace", nargs="*", help="for each file, the PREFIX in form_PREFIX_a")
    add("--scalar_type", choices=["float32", "float64", "complex64", "complex128"])
    add("--part", choices=["full", "diagonal"], help="of the matrix of a bilinear form")
    add(
        "--arch",
        choices=["native", "avx512", "avx2", "sse2", "neon", "iso"],
        help="what the C is tuned for; it is right on any processor (default: native)",
    )
    add(
        "--target",
        choices=["host", "opencl", "cuda"],
        help="for a device, write a batched kernel for each integral in place of UFCx",
    )
    add("--show", metavar="STAGE", help="print algebra, loops, cost, or the result of any pass")
    add("--version", action="version", version=f"gemcut {_core.version}")
    group = parser.add_argument_group(
        "accepted from ffcx, without effect",
        "Sums are factorised wherever that pays, and tables lose only round-off.",
    )
    group.add_argument("--sum_factorization", action="store_true")
    for name in ("--table_rtol", "--table_atol", "--epsilon", "--verbosity"):
        group.add_argument(name, type=float)
    group.add_argument("--language", choices=["C"])
    return parser


def read_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The user's ffcx_options.json, then this folder's, then the command line."""
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    options: dict[str, Any] = {}
    for path in (home / "ffcx" / "ffcx_options.json", Path("ffcx_options.json")):
        try:
            options.update(json.loads(path.read_bytes()))
        except FileNotFoundError:
            continue
        except (OSError, TypeError, ValueError) as error:
            raise Error(f"{path}: {error}") from error
    return options | {name: value for name, value in vars(arguments).items() if value is not None}


def generate(path: Path, prefix: str, options: dict[str, Any]) -> dict[str, str]:
    """Compiles one form file. Gives each output, by what follows the stem in its name."""
    wanted = STAGES.get(options.get("show", ""), options.get("show"))
    stages: dict[str, None] = {}

    def observe(stage: str, text: str) -> None:
        stages[stage] = None
        if stage == wanted:
            print(f"# {path}: {name}\n{text}")

    loaded = form_file.load(path)
    settings = options, loaded.names, observe if wanted else None
    for_host = options.get("target", "host") == "host"
    writer = Writer(prefix, *settings) if for_host else DeviceWriter(*settings)
    try:
        for name, form in loaded.forms:
            writer.add_form(name, form)
        for name, expression, points in loaded.expressions:
            writer.add_expression(name, expression, points)
    except (Error, OverflowError, TypeError, ValueError) as error:
        raise Error(f"{loaded.place(name)}: in '{name}': {error}") from error
    if stages and wanted not in stages:
        raise Error(f"unknown stage '{wanted}'; expected one of {', '.join([*STAGES, *stages])}")
    return writer.texts()


def write_all(texts: dict[Path, str]) -> None:
    """Writes each file under another name first, so that a failure leaves none."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}") for path in texts}
    try:
        for path, text in texts.items():
            if path.is_dir():
                raise Error(f"cannot write {path}: it is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path].write_text(text, encoding="utf-8")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = make_parser()
    arguments = parser.parse_args(argv)
    paths = arguments.input + arguments.files
    stems = [
        _core.identifier_characters(path.stem.encode(errors="replace").decode()) for path in paths
    ]
    outfiles, prefixes = arguments.outfile or stems, arguments.namespace or stems
    if not paths:
        parser.error("no form file is given; after -o or -n, give the files with -i")
    if len(outfiles) != len(paths) or len(prefixes) != len(paths):
        parser.error("-o and -n need one name for each file")
    if len(set(outfiles)) < len(outfiles):
        parser.error("two files would have the same output; name them with -o")

    warnings.formatwarning = lambda message, *_, **__: f"gemcut: warning: {message}\n"
    try:
        options = read_options(arguments)
        texts: dict[Path, str] = {}
        for path, outfile, prefix in zip(paths, outfiles, prefixes, strict=True):
            for ending, text in generate(path, prefix, options).items():
                if texts.setdefault(arguments.dir / f"{outfile}{ending}", text) != text:
                    raise Error(f"two files would write {outfile}{ending}; name them with -o")
        write_all(texts)
    except Error as error:
        print(f"gemcut: error: {error}", file=sys.stderr)
        return 1
    return 0
