"""A finite-element form compiler. This package is the bridge from UFL to its C++ core."""

import basix  # noqa: F401  (It loads the library that the core links.)

from gemcut._core import Error
from gemcut._einsum import einsum

__all__ = ["Error", "einsum"]
