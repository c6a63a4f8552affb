"""Compiles forms, and pairs of an expression and its points, with gemcut and with FFCx."""

import ctypes as ct
import hashlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import ffcx.codegeneration
import ffcx.compiler
import ffcx.naming
import ffcx.options
import numpy as np
import ufl
from descriptors import Expression, Form

from gemcut.ufcx import Writer

BUILD = Path(__file__).resolve().parents[2] / "build"
CACHE = BUILD / "ffcx-cache"
INCLUDE = f"-I{ffcx.codegeneration.get_include_path()}"
UNSNAPPED = {"table_rtol": 1e-14, "table_atol": 1e-14}


def compile_c(source, library, flags):
    """Builds a shared library, which appears whole or not at all."""
    draft = library.with_suffix(f".{os.getpid()}")
    command = [*shlex.split(os.environ.get("CC", "cc")), "-std=gnu17", "-shared", "-fPIC", INCLUDE]
    command += [*flags.split(), "-pipe", "-x", "c", "-", "-o", draft, "-lm"]
    done = subprocess.run(command, input=source, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr[:2000]
    draft.replace(library)


def load(library, items, prefixes):
    """The descriptors of items, each of which is named `a` after its own prefix."""
    handle = ct.CDLL(str(library))
    kinds = [(Form, "form") if is_form(item) else (Expression, "expression") for item in items]
    return [
        ct.POINTER(struct).in_dll(handle, f"{kind}_{prefix}_a").contents
        for (struct, kind), prefix in zip(kinds, prefixes, strict=True)
    ]


def is_form(item):
    return isinstance(item, ufl.Form)


def gemcut_source(items, **options):
    writer = Writer("case", options)
    for k, item in enumerate(items):
        if is_form(item):
            writer.add_form(f"{k}_a", item)
        else:
            writer.add_expression(f"{k}_a", *item)
    return writer.files.source()


def with_gemcut(items, flags="-O1 -march=native", **options):
    """A descriptor for each item. `options` are those of ffcx_options.json."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "gemcut.so"
        compile_c(gemcut_source(items, **options), library, flags)
        return load(library, items, [f"case_{k}" for k in range(len(items))])


def ffcx_source(item, prefix, options):
    names = {id(item if is_form(item) else item[0]): "a"}
    defaults = {name: entry[1] for name, entry in ffcx.options.FFCX_DEFAULT_OPTIONS.items()}
    code, _ = ffcx.compiler.compile_ufl_objects([item], defaults | options, names, prefix)
    return code[1]


def with_ffcx(items, flags="-O0", **options):
    """As `with_gemcut`, through a cache."""
    options = UNSNAPPED | options
    key = [ffcx.__version__, flags, os.environ.get("CC"), sorted(options.items())]
    for item in items:
        key.append(ffcx.naming.compute_signature([item], ""))
        key.append(None if is_form(item) else np.asarray(item[1]).tolist())
    library = CACHE / f"{hashlib.sha1(repr(key).encode()).hexdigest()}.so"
    prefixes = [f"case_{k}" for k in range(len(items))]
    if not library.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        sources = [ffcx_source(*pair, options) for pair in zip(items, prefixes, strict=True)]
        compile_c("".join(sources), library, flags)
    return load(library, items, prefixes)
