"""Reads a UFL form file, by the conventions that FFCx follows."""

import ast
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ufl

from gemcut import Error


@dataclass
class FormFile:
    """What a form file exports."""

    path: Path
    forms: list[tuple[str, Any]]
    expressions: list[tuple[str, Any, Any]]
    names: dict[int, str]
    lines: dict[str, int]

    def place(self, name: str) -> str:
        """The file, and the line that last assigns to `name`, for a message."""
        line = self.lines.get(name) or self.lines.get("forms") or self.lines.get("expressions")
        return f"{self.path}:{line}" if line else str(self.path)


def run(path: Path) -> tuple[dict[str, Any], ast.Module]:
    """The file's variables and its syntax tree. Any failure is an Error with the line."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise Error(f"{path}: {error.strerror}") from error
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Error(f"{path}: the file is in UTF-16; save it as UTF-8")
    namespace: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))  # UFL recurses along a sum.
    try:
        tree = ast.parse(source, str(path))
        exec(compile(tree, str(path), "exec"), namespace)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        text = error.msg if isinstance(error, SyntaxError) else error
        raise Error(f"{path}:{line}: {type(error).__name__}: {text}") from error
    return namespace, tree


def exported_forms(namespace: dict[str, Any]) -> Any:
    """The list `forms`; or else a, L and M, with F and J unless there are both a and L."""
    if namespace.get("forms") is not None:
        return namespace["forms"]
    found = [name for name in "aLMFJ" if isinstance(namespace.get(name), ufl.Form)]
    unwanted = "FJ" if "a" in found and "L" in found else ""
    return [namespace[name] for name in found if name not in unwanted]


def load(path: Path) -> FormFile:
    """Runs a form file."""
    namespace, tree = run(path)
    names = {id(value): name for name, value in sorted(namespace.items())}
    stores = (n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    lines = {node.id: node.lineno for node in sorted(stores, key=lambda node: node.lineno)}
    result = FormFile(path, [], [], names, lines)

    forms, expressions = exported_forms(namespace), namespace.get("expressions", [])
    if not isinstance(forms, list | tuple) or not all(isinstance(f, ufl.Form) for f in forms):
        raise Error(f"{result.place('forms')}: `forms` must be a list of forms")
    result.forms = [(names.get(id(form), str(k)), form) for k, form in enumerate(forms)]
    for k, item in enumerate(expressions if isinstance(expressions, list | tuple) else [None]):
        match item:
            case (ufl.classes.Expr() as expression, points):
                result.expressions.append((names.get(id(expression), str(k)), expression, points))
            case _:
                place = result.place("expressions")
                raise Error(f"{place}: `expressions` must be a list of (expression, points)")
    element = namespace.get("element")
    has_elements = "elements" in namespace or isinstance(element, ufl.AbstractFiniteElement)
    if not (result.forms or result.expressions or has_elements):
        raise Error(f"{path}: no form is named a, L, M, F or J, and there is no list `forms`")
    return result
