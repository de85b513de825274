"""The encoder in NVIDIA Triton: its client, its messages, and the model repositories that it serves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TritonTls:
    """PEM files. Without `ca` the system's authorities are trusted. `cert` and `key` are for mutual TLS."""

    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None


@dataclass(frozen=True)
class TritonSettings:
    targets: Sequence[str]
    """Each is HOST:PORT, and every address of a host is a replica."""
    timeout: float = 60.0
    """The most seconds for which a call is retried, whatever its deadline."""
    tls: TritonTls | None = None
    on_error: Callable[[str], object] = lambda kind: None
    """Told the kind of each failure, from any thread: `dns`, or a kind of `CallFailed`."""
