"""A gateway's settings. `yeonri serve` has a flag for each."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from yeonri.options import AnalyserName

MAX_ITEMS = 100_000
"""Documents or sentences in one request."""
THREADS = 2
"""Beyond this the GIL is the limit."""
BUFFER_MESSAGES = 80
MESSAGE_BYTES = 4 << 20
LIVENESS = "liveness"
"""The gRPC health service that is SERVING whenever the process answers. The unnamed one is readiness."""


def shares_ports() -> bool:
    """Only Linux spreads a port's connections over the processes that listen on it."""
    return sys.platform == "linux"


@dataclass(frozen=True, kw_only=True)
class Config:
    host: str = "127.0.0.1"
    host_name: str = "localhost"
    """Set by `launch`: `host` as it was given, before it became an address."""
    port: int = 50051
    http_port: int = 8080
    probe_port: int | None = None
    workers: int = 1
    worker_timeout: float = 15.0
    threads: int = THREADS

    model: Path | None = None
    device: str = "cpu"
    no_morphemes: bool = False
    analyser: AnalyserName = "kiwi"
    user_dictionary: Path | None = None

    triton: tuple[str, ...] = ()
    triton_timeout: float = 20.0
    triton_tls: bool = False
    triton_tls_ca: Path | None = None
    triton_tls_cert: Path | None = None
    triton_tls_key: Path | None = None

    batch_characters: int = 32_000
    queue_characters: int = 320_000
    max_message_bytes: int = MESSAGE_BYTES
    buffer_bytes: int | None = None
    max_streams: int = 2048
    max_connection_age: float = 60.0
    transfer_timeout: float = 60.0

    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    no_api_key: bool = False
    allow_origin: tuple[str, ...] = ()

    drain_delay: float = 0.0
    drain_timeout: float = 25.0
    log_level: str = "info"
    otlp_endpoint: str | None = None
    traced: bool = False
    """Set by `launch`, from that or from OpenTelemetry's own variables."""

    @property
    def buffer_limit(self) -> int:
        """The bytes that a worker may hold in messages and unsent replies."""
        return self.buffer_bytes or BUFFER_MESSAGES * max(self.max_message_bytes, MESSAGE_BYTES)

    def address(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"
