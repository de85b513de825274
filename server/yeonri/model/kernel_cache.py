"""Compiled kernels on disk. The cache only saves time: whatever is wrong with it, the kernel is compiled afresh."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

SOURCES = Path(__file__).parents[2]
"""The folder that holds the package."""
_import = re.compile(rb"(?m)^from (yeonri[\w.]+) import (\([^)]*|.*)")


class SafeCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for load in (self._load_quickly, super().load_overload):
            with suppress(Exception):
                return load(sig, target_context)
        with suppress(Exception):
            self.flush()  # a damaged index would also stop the new code from being saved
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def _load_quickly(self, sig: Any, target_context: Any) -> Any:
        """Numba imports its whole compiler before it loads cached code, which is a third of our start and memory.

        Our kernels need only its allocator. These members are private, so the public way follows if they fail.
        """
        from numba.core.runtime import rtsys

        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def attach_cache(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Numba checks a cached kernel against its own file alone, so we name the cache after all that it may use."""
    function.__qualname__ += f"_{edition(function.__module__)}"
    with suppress(Exception):  # no folder can be written
        dispatcher._cache = SafeCache(function)


@cache
def edition(module: str) -> str:
    """A digest of a module and of all that it imports from this package, the compiler's settings among them."""
    modules = [module]
    for name in modules:
        modules += [imported for imported in _read(name)[1] if imported not in modules]
    return hashlib.sha256(b"".join(_read(name)[0] for name in modules)).hexdigest()[:8]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A module's source, and the modules that it imports. Both are empty for a name that is no module."""
    stem = SOURCES.joinpath(*module.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        with suppress(OSError):
            source, imported = path.read_bytes(), []
            for package, names in _import.findall(source):
                imported += [package, *(package + b"." + name for name in re.findall(rb"\b[a-z]\w*", names))]
            return source, [*dict.fromkeys(map(bytes.decode, imported))]
    return b"", []
