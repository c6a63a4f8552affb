"""Writes UFL forms and expressions as batched kernels in OpenCL C or CUDA."""

from collections.abc import Callable, Mapping
from typing import Any

from gemcut import _core
from gemcut.ufcx import core_options, named_expression, named_form


class DeviceWriter:
    """Collects a source file for each kernel."""

    def __init__(
        self,
        options: Mapping[str, Any],
        names: Mapping[int, str],
        observer: Callable[[str, str], None] | None,
    ) -> None:
        self._options = core_options(options, observer)
        self._names = names
        self._suffix = ".cl" if options["target"] == "opencl" else ".cu"
        self._texts: dict[str, str] = {}

    def add_form(self, name: str, form: Any) -> None:
        """Adds a kernel for each type of integral and each subdomain."""
        sources = _core.device_sources(named_form(name, form, self._names), self._options)
        for part, source in sources.items():
            self._add(f"{name}_{part}", source)

    def add_expression(self, name: str, expression: Any, points: Any) -> None:
        """Adds one kernel."""
        named = named_expression(name, expression, points, self._names)
        self._add(name, _core.device_source(named, self._options))

    def texts(self) -> dict[str, str]:
        """Each file, by what follows the stem in its name."""
        return self._texts

    def _add(self, name: str, source: str) -> None:
        ending = f"_{_core.identifier_characters(name)}{self._suffix}"
        if self._texts.setdefault(ending, source) != source:
            raise _core.Error(f"two kernels would be written to the file ending in {ending}")
