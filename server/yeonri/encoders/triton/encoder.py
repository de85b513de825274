"""The encoder behind Triton: finds the replicas, balances calls over them and retries."""

import asyncio
import contextlib
import logging
import random
import socket
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import grpc

from yeonri.encoders.triton.messages import Messages
from yeonri.encoders.triton.replica import CallFailed, Replica
from yeonri.encoders.triton.tensors import input_shapes, no_sentences, output_shapes
from yeonri.errors import InputError, YeonriError
from yeonri.model import Model
from yeonri.model.ragged import Ragged

log = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
RESOLVE_SECONDS = 3.0
DEFAULT_DEADLINE_SECONDS = 60.0
MAX_ENCODER_FAILURES = 3
"""A batch that makes the encoder itself fail this often will not do better by its deadline."""


class TritonUnavailable(YeonriError):
    """No replica encoded the batch in time."""


@dataclass(frozen=True)
class TritonTls:
    """PEM files. Without `ca` the system's authorities are trusted. `cert` and `key` are for mutual TLS."""

    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if (self.cert is None) != (self.key is None):
            raise InputError("mutual TLS to Triton needs both a certificate and its key")
        try:
            ca, key, cert = (path.read_bytes() if path else None for path in (self.ca, self.key, self.cert))
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        return grpc.ssl_channel_credentials(ca, key, cert)


class TritonEncoder:
    """Use it from one event loop. Each target is HOST:PORT, and every address of a host is a replica."""

    def __init__(
        self,
        model: Model,
        targets: Sequence[str],
        *,
        tls: TritonTls | None = None,
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        self._targets = [_host_and_port(target) for target in targets]
        self._credentials = tls.credentials() if tls else None
        self._on_error = on_error or (lambda kind: None)
        self._messages = Messages(model.manifest)
        self._no_features = no_sentences(input_shapes(model.manifest))
        self._no_scores = no_sentences(output_shapes(model.manifest))
        self._addresses: dict[tuple[str, int], set[str]] = {}
        """The last answer for each target."""
        self._unresolved: set[tuple[str, int]] = set()
        self._replicas: dict[str, Replica] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._checked = asyncio.Event()
        self._closed = False

    @property
    def ready(self) -> bool:
        """Whether any replica serves our model."""
        return bool(self._usable())

    async def start(self) -> None:
        """Look for replicas once, and keep looking in the background. Finding none is no error."""
        for host, port in self._targets:
            self._spawn(self._discover(host, port))
        while not (self.ready or self._closed or self._has_tried_all()):
            await self._checked.wait()

    async def encode(self, features: Ragged, deadline: float | None = None) -> Ragged:
        """`manifest.outputs` for `features`, retried until `deadline` on the clock of `time.monotonic`."""
        if not len(features):
            return self._no_scores
        if deadline is None:
            deadline = time.monotonic() + DEFAULT_DEADLINE_SECONDS
        tries: Counter[Replica] = Counter()
        encoder_failures, reason = 0, None
        while (seconds := deadline - time.monotonic()) > 0 and not self._closed:
            if not (usable := self._usable()):
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await self._checked.wait()
                continue
            # Random among equals, so that many gateways do not all start with the same replica.
            replica = min(usable, key=lambda replica: (tries[replica], replica.load, random.random()))
            tries[replica] += 1
            try:
                return await replica.encode(features, seconds)
            except CallFailed as failure:
                reason = f"{replica.address}: {failure}"
                encoder_failures += failure.kind == "failed"
                if encoder_failures == MAX_ENCODER_FAILURES:
                    break
        raise TritonUnavailable(f"Triton did not encode the batch ({reason or self._why_none()})")

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(replica.close() for replica in self._replicas.values()))
        self._replicas.clear()
        self._announce()

    def _usable(self) -> list[Replica]:
        return [replica for replica in self._replicas.values() if replica.version and self._is_listed(replica)]

    def _is_listed(self, replica: Replica) -> bool:
        return any(replica.address in addresses for addresses in self._addresses.values())

    def _has_tried_all(self) -> bool:
        resolved = all(target in self._addresses or target in self._unresolved for target in self._targets)
        return resolved and all(replica.failure for replica in self._replicas.values())

    def _why_none(self) -> str:
        failures = [f"{replica.address}: {replica.failure}" for replica in self._replicas.values() if replica.failure]
        return "; ".join(failures[:3]) or "no replica answered in time"

    def _announce(self) -> None:
        """Wake the batches that wait for a replica."""
        self._checked.set()
        self._checked.clear()

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _resolve(self, host: str, port: int) -> list[Replica]:
        """The replicas that are new. When DNS fails, the last answer stands."""
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except OSError as error:
            if (host, port) not in self._unresolved:
                log.warning("cannot resolve Triton's host %s: %s", host, error)
                self._unresolved.add((host, port))
                self._on_error("dns")
            return []
        self._unresolved.discard((host, port))
        self._addresses[host, port] = addresses = {_join(str(entry[4][0]), port) for entry in found}
        new = [
            Replica(address, _join(host, port), self._credentials, self._messages, self._no_features, self._on_error)
            for address in addresses - self._replicas.keys()
        ]
        self._replicas |= {replica.address: replica for replica in new}
        return new

    async def _discover(self, host: str, port: int) -> None:
        while True:
            for replica in await self._resolve(host, port):
                self._spawn(self._watch(replica))
            self._announce()
            await asyncio.sleep(RESOLVE_SECONDS)

    async def _watch(self, replica: Replica) -> None:
        """Check a replica until DNS has dropped it and its last call has ended."""
        while self._is_listed(replica) or replica.load:
            await replica.check()
            self._announce()
            await asyncio.sleep(CHECK_SECONDS)
        del self._replicas[replica.address]
        await replica.close()


def _host_and_port(target: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//{target}")
        if parts.hostname and parts.port and parts.netloc == target:
            parts.hostname.encode("idna")  # as the resolver will
            return parts.hostname, parts.port
    raise InputError(f"{target!r} is not a Triton address: write HOST:PORT, such as localhost:8001")


def _join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
