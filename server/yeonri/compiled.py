"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be vectorised, which is deterministic on one machine. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL."""
    return cast(F, numba.njit(cache=True, nogil=True, **_SETTINGS)(function))


def step(function: F) -> F:
    """Compile a function that only kernels call and that allocates nothing, so it needs no reference counting."""
    return cast(F, numba.njit(no_cpython_wrapper=True, _nrt=False, **_SETTINGS)(function))
