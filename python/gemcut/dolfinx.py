"""Makes DOLFINx compile its forms and expressions with gemcut.

Run a script with `python -m gemcut.dolfinx SCRIPT.py [ARGUMENTS]`, or call `enable()` before the
first form is compiled. `Operator` applies and assembles a bilinear form over the whole mesh.
"""

import argparse
import functools
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cffi
import ffcx.codegeneration
import ffcx.codegeneration.jit as ffcx_jit

from gemcut import _core
from gemcut.ufcx import Writer

Compiled = tuple[list[Any], SimpleNamespace, tuple[str, str]]

# DOLFINx keeps pointers into a library without always keeping the library.
_libraries: dict[Path, Any] = {}


def __getattr__(name: str) -> Any:
    """Imports `Operator`, which needs SciPy, when it is first asked for."""
    if name != "Operator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gemcut.dolfinx_operator import Operator

    return Operator


def enable() -> None:
    """From now on, DOLFINx compiles with gemcut. It looks these two up at each call."""
    ffcx_jit.compile_forms = compile_forms
    ffcx_jit.compile_expressions = compile_expressions


def compile_forms(
    forms: Sequence[Any], options: Mapping[str, Any] | None = None, *args: Any, **kwargs: Any
) -> Compiled:
    """Takes and returns what FFCx's function of this name does."""
    writer = Writer("jit", options or {})
    symbols = [writer.add_form(str(k), form) for k, form in enumerate(forms)]
    return _load(writer, "ufcx_form", symbols, *args, **kwargs)


def compile_expressions(
    expressions: Sequence[Any], options: Mapping[str, Any] | None = None, *args: Any, **kwargs: Any
) -> Compiled:
    """Takes and returns what FFCx's function of this name does."""
    writer = Writer("jit", options or {})
    symbols = [writer.add_expression(str(k), *item) for k, item in enumerate(expressions)]
    return _load(writer, "ufcx_expression", symbols, *args, **kwargs)


@functools.cache
def _interface(struct: str, symbols: tuple[str, ...]) -> cffi.FFI:
    """Declares the types in the installed ufcx.h, and some pointers to one of them."""
    ffi = cffi.FFI()
    ffi.cdef(
        ffcx_jit.UFC_INTEGRAL_DECL
        + ffcx_jit.UFC_FORM_DECL
        + ffcx_jit.UFC_EXPRESSION_DECL
        + "".join(f"extern {struct}* {symbol};" for symbol in symbols)
    )
    return ffi


def _load(
    writer: Writer,
    struct: str,
    symbols: list[str],
    cache_dir: Path | None = None,
    timeout: int = 10,  # noqa: ARG001  (No process ever waits for another.)
    cffi_extra_compile_args: Sequence[str] | None = None,
    cffi_verbose: bool = False,
    cffi_debug: bool = False,
    cffi_libraries: Sequence[str] | None = None,
    visualise: bool = False,  # noqa: ARG001
) -> Compiled:
    """Builds the source with DOLFINx's `jit_options`, and finds the descriptors in it."""
    source = writer.files.source()
    flags = [f"-I{ffcx.codegeneration.get_include_path()}", *(cffi_extra_compile_args or [])]
    flags += ["-g"] if cffi_debug else []
    path = _core.build_library(source, flags, list(cffi_libraries or []), cache_dir)
    if cffi_verbose:
        print(f"gemcut: {path}, built with {' '.join(flags)}")
    ffi = _interface(struct, tuple(symbols))
    if path not in _libraries:
        _libraries[path] = ffi.dlopen(str(path))
    library = _libraries[path]
    descriptors = [getattr(library, symbol)[0] for symbol in symbols]
    return descriptors, SimpleNamespace(ffi=ffi, lib=library), (writer.files.header(), source)


def main() -> None:
    """Runs a script as `python` would, with gemcut enabled."""
    parser = argparse.ArgumentParser(prog="python -m gemcut.dolfinx", description=main.__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    script = parser.parse_args().script
    if not script.exists():
        parser.error(f"there is no file {script}")
    enable()
    del sys.argv[0]
    sys.path[0] = str(script.resolve().parent)
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
