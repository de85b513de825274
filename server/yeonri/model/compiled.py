"""The one way that this package compiles a function."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

integer = cast(Callable[[Any], int], np.int64)
"""Wraps a constant that is passed to a `step`, which Numba would otherwise compile once more for that value."""

# Sums may be vectorised, which is deterministic on one machine. Infinities keep their meaning.
_SETTINGS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

# Numba checks a cached kernel against its own file alone, so after an upgrade it could go on running old steps.
_SOURCES = sorted(path for folder in ("decoding", "text") for path in (Path(__file__).parent / folder).glob("*.py"))
_EDITION = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:8]


class _QuickCache(FunctionCache):
    """Numba imports its whole compiler before it loads cached code, which is a third of our start and memory.

    Our kernels need only its allocator.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def kernel(function: F) -> F:
    """Compile on first call, cache on disk, and release the GIL."""
    function.__qualname__ += f"_{_EDITION}"  # which names the cache's files
    dispatcher: Any = numba.njit(nogil=True, **_SETTINGS)(function)
    dispatcher._cache = _QuickCache(function)
    return cast(F, dispatcher)


def step(function: F) -> F:
    """Compile a function that only kernels call. Leaving out its Python entry point shortens the first start."""
    return cast(F, numba.njit(**{**_SETTINGS, "no_cpython_wrapper": True})(function))
