"""Makes DOLFINx compile its forms and expressions with gemcut.

Run a script with `python -m gemcut.dolfinx SCRIPT.py [ARGUMENTS]`, or call `enable()` before the
first form is compiled. `Operator` applies and assembles a bilinear form over the whole mesh.
"""

import argparse
import functools
import hashlib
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
from gemcut.ufcx import core_options, named_expression, named_form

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
    items = [named_form(str(k), form, {}) for k, form in enumerate(forms)]
    return _load("ufcx_form", items, options or {}, *args, **kwargs)


def compile_expressions(
    expressions: Sequence[Any], options: Mapping[str, Any] | None = None, *args: Any, **kwargs: Any
) -> Compiled:
    """Takes and returns what FFCx's function of this name does."""
    items = [named_expression(str(k), e, points, {}) for k, (e, points) in enumerate(expressions)]
    return _load("ufcx_expression", items, options or {}, *args, **kwargs)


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


@functools.cache
def _header_flags() -> tuple[str, str]:
    """Finds ufcx.h. Its digest goes in the command too, so that the cache is keyed on it."""
    folder = Path(ffcx.codegeneration.get_include_path())
    digest = hashlib.sha256((folder / "ufcx.h").read_bytes()).hexdigest()
    return f"-I{folder}", f"-DGEMCUT_UFCX_DIGEST={digest[:32]}"


def _load(
    struct: str,
    items: Sequence[_core.NamedForm | _core.NamedExpression],
    options: Mapping[str, Any],
    cache_dir: Path | None = None,
    timeout: int = 10,  # noqa: ARG001  (No process ever waits for another.)
    cffi_extra_compile_args: Sequence[str] | None = None,
    cffi_verbose: bool = False,
    cffi_debug: bool = False,
    cffi_libraries: Sequence[str] | None = None,
    visualise: bool = False,  # noqa: ARG001
) -> Compiled:
    """Builds the items with DOLFINx's `jit_options`, and finds the descriptors in it."""
    symbols, header, source = _core.cached_ufcx("jit", items, core_options(options), cache_dir)
    flags = [*_header_flags(), *(cffi_extra_compile_args or [])]
    flags += ["-g"] if cffi_debug else []
    path = _core.build_library(source, flags, list(cffi_libraries or []), cache_dir)
    if cffi_verbose:
        print(f"gemcut: {path}, built with {' '.join(flags)}")
    ffi = _interface(struct, tuple(symbols))
    if path not in _libraries:
        _libraries[path] = ffi.dlopen(str(path))
    library = _libraries[path]
    descriptors = [getattr(library, symbol)[0] for symbol in symbols]
    return descriptors, SimpleNamespace(ffi=ffi, lib=library), (header, source)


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
