"""The encoder behind Triton: finds the replicas, balances calls over them and retries."""

import contextlib
import logging
import math
import random
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import grpc

from yeonri.encoders import EncoderUnavailable, Trace
from yeonri.encoders.triton import TritonSettings, TritonTls
from yeonri.encoders.triton.messages import Messages
from yeonri.encoders.triton.replica import CallFailed, Replica
from yeonri.errors import InputError
from yeonri.model import Model
from yeonri.model.ragged import Ragged

log = logging.getLogger(__name__)

CHECK_SECONDS = 1.0
RESOLVE_SECONDS = 3.0
MAX_ENCODER_FAILURES = 3
"""A batch that makes the encoder itself fail this often will not do better by its deadline."""

Target = tuple[str, int]


class TritonEncoder:
    """A call is made on its caller's thread. One more thread resolves each target, and one checks each replica."""

    def __init__(self, model: Model, settings: TritonSettings) -> None:
        self._settings = settings
        self._targets = {_host_and_port(target) for target in settings.targets}
        self._credentials = _credentials(settings.tls) if settings.tls else None
        self._messages = Messages(model.manifest)
        self._closed = threading.Event()
        self._changed = threading.Condition()
        """Guards what follows, and wakes the batches that wait for a replica."""
        self._addresses: dict[Target, set[str]] = {}
        """The last answer for each target."""
        self._unresolved: set[Target] = set()
        self._replicas: dict[str, Replica] = {}
        self._load: Counter[Replica] = Counter()
        with self._changed:
            for target in self._targets:
                _in_background(self._discover, target)
            self._changed.wait_for(lambda: self.ready or self._has_tried_all())

    @property
    def ready(self) -> bool:
        """Whether any replica serves our model."""
        with self._changed:
            return bool(self._usable())

    def encode(
        self, batches: Sequence[Ragged], deadline: float | None = None, trace: Trace | None = None
    ) -> list[Ragged]:
        deadline = min(math.inf if deadline is None else deadline, time.monotonic() + self._settings.timeout)
        return [self._encode(batch, deadline, trace) if len(batch) else self._messages.no_scores for batch in batches]

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            replicas, self._replicas = self._replicas, {}
            self._changed.notify_all()
        for replica in replicas.values():
            replica.close()

    def _encode(self, features: Ragged, deadline: float, trace: Trace | None) -> Ragged:
        tries: Counter[Replica] = Counter()
        encoder_failures, reason = 0, None
        while encoder_failures < MAX_ENCODER_FAILURES and (replica := self._take_replica(tries, deadline)):
            tries[replica] += 1
            try:
                return replica.encode(features, deadline - time.monotonic(), trace)
            except CallFailed as failure:
                reason = f"{replica.address}: {failure}"
                encoder_failures += failure.kind == "failed"
            finally:
                with self._changed:
                    self._load[replica] -= 1
        raise EncoderUnavailable(f"Triton did not encode the batch ({reason or self._why_none()})")

    def _take_replica(self, tries: Counter[Replica], deadline: float) -> Replica | None:
        """The least tried, and then the least busy, with one more call counted. None at the deadline."""
        with self._changed:
            while (seconds := deadline - time.monotonic()) > 0 and not self._closed.is_set():
                if usable := self._usable():
                    # Random among equals, so that many gateways do not all start with the same replica.
                    replica = min(usable, key=lambda each: (tries[each], self._load[each], random.random()))
                    self._load[replica] += 1
                    return replica
                self._changed.wait(min(seconds, CHECK_SECONDS))
        return None

    def _usable(self) -> list[Replica]:
        return [replica for replica in self._replicas.values() if replica.version and self._is_listed(replica)]

    def _is_listed(self, replica: Replica) -> bool:
        return any(replica.address in addresses for addresses in self._addresses.values())

    def _has_tried_all(self) -> bool:
        resolved = self._targets <= self._addresses.keys() | self._unresolved
        return resolved and all(replica.failure for replica in self._replicas.values())

    def _why_none(self) -> str:
        with self._changed:
            failures = [f"{each.address}: {each.failure}" for each in self._replicas.values() if each.failure]
        return "; ".join(failures[:3]) or "no replica answered in time"

    def _discover(self, target: Target) -> None:
        """Follow a name's addresses. When DNS fails, the last answer stands."""
        while not self._closed.is_set():
            try:
                found = socket.getaddrinfo(*target, type=socket.SOCK_STREAM)
            except OSError as error:
                if target not in self._unresolved:
                    log.warning("cannot resolve Triton's host %s: %s", target[0], error)
                    self._settings.on_error("dns")
                with self._changed:
                    self._unresolved.add(target)
                    self._changed.notify_all()
            else:
                self._list(target, {_join(str(host), int(port)) for *_, (host, port, *_) in found})
            self._closed.wait(RESOLVE_SECONDS)

    def _list(self, target: Target, addresses: set[str]) -> None:
        with self._changed:
            if self._closed.is_set():
                return
            self._unresolved.discard(target)
            self._addresses[target] = addresses
            for address in addresses - self._replicas.keys():
                replica = Replica(address, _join(*target), self._credentials, self._messages, self._settings.on_error)
                self._replicas[address] = replica
                _in_background(self._watch, replica)
            self._changed.notify_all()

    def _watch(self, replica: Replica) -> None:
        """Check a replica until DNS has dropped it and its last call has ended."""
        while not self._closed.is_set():
            replica.check()
            with self._changed:
                self._changed.notify_all()
                if not (self._is_listed(replica) or self._load[replica]):
                    self._replicas.pop(replica.address, None)
                    del self._load[replica]
                    break
            self._closed.wait(CHECK_SECONDS)
        replica.close()


def _in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, name="triton", daemon=True).start()


def _credentials(tls: TritonTls) -> grpc.ChannelCredentials:
    if (tls.cert is None) != (tls.key is None):
        raise InputError("mutual TLS to Triton needs both a certificate and its key")
    try:
        ca, key, cert = (path.read_bytes() if path else None for path in (tls.ca, tls.key, tls.cert))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    return grpc.ssl_channel_credentials(ca, key, cert)


def _host_and_port(target: str) -> Target:
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//{target}")
        if parts.hostname and parts.port and parts.netloc == target:
            parts.hostname.encode("idna")  # as the resolver will
            return parts.hostname, parts.port
    raise InputError(f"{target!r} is not a Triton address: write HOST:PORT, such as localhost:8001")


def _join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
