"""The one way that this package compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from yeonri.model.kernel_cache import attach_cache

F = TypeVar("F", bound=Callable[..., Any])

integer = cast(Callable[[Any], int], np.int64)
"""Wraps a constant that is passed to a `step`, which Numba would otherwise compile once more for that value."""

# Sums may be vectorised, which is deterministic on one machine. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL."""
    dispatcher = numba.njit(nogil=True, **_SETTINGS)(function)
    attach_cache(dispatcher, function)
    return cast(F, dispatcher)


def step(function: F) -> F:
    """Compile a function that only kernels call. Leaving out its Python entry point shortens the first start."""
    return cast(F, numba.njit(**{**_SETTINGS, "no_cpython_wrapper": True})(function))
