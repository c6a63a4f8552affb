"""Writes UFL forms and expressions as UFCx."""

import contextlib
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gemcut import _core
from gemcut.elements import doubles
from gemcut.translate import Translator


def core_options(
    options: Mapping[str, Any], observer: Callable[[str, str], None] | None = None
) -> _core.Options:
    """Translates FFCx's options, with `arch` and `target` besides."""
    if options.get("language", "C") != "C":
        raise _core.Error(f"the language {options['language']} is not supported, only C")
    if (part := options.get("part", "full")) not in ("full", "diagonal"):
        raise _core.Error(f"unknown part '{part}'; expected full or diagonal")
    scalar_type = options.get("scalar_type", "float64")
    with contextlib.suppress(TypeError):  # The core names what it does not know.
        scalar_type = np.dtype(scalar_type).name
    warned = []

    def warn_once(text: str) -> None:
        warned.append(text)
        if len(warned) == 1:
            warnings.warn(text, stacklevel=1)

    return _core.Options(
        scalar_type=str(scalar_type),
        diagonal=part == "diagonal",
        arch=str(options.get("arch", "native")),
        target=str(options.get("target", "host")),
        warn=warn_once,
        observer=observer,
    )


def named_form(name: str, form: Any, names: Mapping[int, str]) -> _core.NamedForm:
    """Translates a form. `names` are the user's, by the `id` of each function."""
    translator = Translator([integral.integrand() for integral in form.integrals()], names)
    return _core.NamedForm(
        name, translator.form(form), translator.coefficients, translator.constants
    )


def named_expression(
    name: str, expression: Any, points: Any, names: Mapping[int, str]
) -> _core.NamedExpression:
    """Translates an expression at points."""
    translator = Translator([expression], names)
    domains = sorted(translator.domains, key=lambda d: (-d.topological_dimension, d.ufl_id()))
    points = doubles(points)
    if domains and points.shape[1:] == (2,) and len(domains[0].ufl_cell().facet_types) > 1:
        raise _core.Error("an expression on facets of two shapes is not supported")
    return _core.NamedExpression(
        name,
        translator.expression(expression),
        points,
        mesh=translator.mesh(domains[0]) if domains else None,
        argument=next(iter(translator.arguments), None),
        coefficients=translator.coefficients,
        constants=translator.constants,
    )


class Writer:
    """Collects one header and one source file."""

    def __init__(
        self,
        prefix: str,
        options: Mapping[str, Any],
        names: Mapping[int, str] | None = None,
        observer: Callable[[str, str], None] | None = None,
    ) -> None:
        self._names = names or {}
        self.files = _core.UfcxWriter(prefix, core_options(options, observer))

    def add_form(self, name: str, form: Any) -> str:
        """Returns the exported symbol."""
        return self.files.add(named_form(name, form, self._names))

    def add_expression(self, name: str, expression: Any, points: Any) -> str:
        """Returns the exported symbol."""
        return self.files.add(named_expression(name, expression, points, self._names))

    def texts(self) -> dict[str, str]:
        """Each file, by what follows the stem in its name."""
        return {".h": self.files.header(), ".c": self.files.source()}
