"""A client's settings, its channels to gateways, and what their failures mean."""

import json
import os
import random
from collections.abc import Callable, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, TypeVar

import grpc

from yeonri.errors import InputError, YeonriError
from yeonri.v1 import parser_pb2 as pb
from yeonri.v1.parser_pb2_grpc import ParserServiceStub
from yeonri_client.channels import AFTER_FORK, Channels, ServerError

T = TypeVar("T")
File = str | PathLike[str]

CODES = {code.value[0]: code for code in grpc.StatusCode}
RETRYABLE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.CANCELLED)


class Settings(TypedDict, total=False):
    """The keyword arguments of both clients: see `Connections`."""

    api_key: str | None
    tls: bool
    tls_ca: File | None
    tls_cert: File | None
    tls_key: File | None
    connections: int
    connect_timeout: float
    retry_timeout: float
    stream_seconds: float


class Connections:
    """Several channels to each target. They connect when first used."""

    def __init__(
        self,
        target: str | Sequence[str],
        *,
        api_key: str | None = None,
        tls: bool = False,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        connections: int = 4,
        connect_timeout: float = 5.0,
        retry_timeout: float = 60.0,
        stream_seconds: float = 10.0,
    ) -> None:
        """
        target: HOST:PORT, or several in a list or with commas. A name with several addresses uses them all.
        tls: use TLS, trusting the system's authorities. The PEM files `tls_ca`, `tls_cert` and `tls_key` imply it.
        connections: to each target.
        connect_timeout: seconds to keep trying a gateway that has never answered.
        retry_timeout: seconds to keep resending once one has.
        stream_seconds: the age at which a stream is replaced, so that long jobs reach new replicas.
        """
        targets = target.replace(",", " ").split() if isinstance(target, str) else list(target)
        if not targets or connections < 1:
            raise InputError("a client needs a target such as localhost:50051, and at least one connection")
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise InputError("an API key is printable ASCII")
        if bool(tls_cert) != bool(tls_key):
            raise InputError("a client certificate and its private key go together")
        self.target = ", ".join(targets)
        self.metadata = (("authorization", f"Bearer {api_key.strip()}"),) if api_key else None
        self.credentials = None
        if tls or tls_ca or tls_cert:
            self.credentials = grpc.ssl_channel_credentials(_read(tls_ca), _read(tls_key), _read(tls_cert))
        self.addresses = targets * connections
        self.connect_timeout = connect_timeout
        self.retry_timeout = retry_timeout
        self.stream_seconds = stream_seconds
        self.answered = False
        self.closed = False
        self._channels = Channels(self.addresses, self.credentials)
        self._owns_channels = True
        files = {"tls_ca": tls_ca, "tls_cert": tls_cert, "tls_key": tls_key}
        seconds = {"connect_timeout": connect_timeout, "retry_timeout": retry_timeout, "stream_seconds": stream_seconds}
        # One string with every default spelt out, so that equal settings pickle to equal bytes.
        self._recipe = json.dumps(
            {"target": targets, "api_key": api_key or None, "tls": bool(self.credentials), "connections": connections}
            | {name: os.path.abspath(path) if path else None for name, path in files.items()}
            | {name: float(value) for name, value in seconds.items()}
        )

    def call(self, start: Callable[[ParserServiceStub], T], number: int | None = None) -> T:
        """Start a call on the channel to `addresses[number]`, or on any."""
        if self.closed:
            raise ServerError("the client is closed", grpc.StatusCode.CANCELLED)
        return self._channels.call(random.randrange(len(self.addresses)) if number is None else number, start)

    @property
    def patience(self) -> float:
        """For how many seconds a failure that may pass is retried."""
        return self.retry_timeout if self.answered else self.connect_timeout

    def describe(self, number: int | None = None) -> pb.GetModelResponse:
        return self.call(lambda stub: stub.GetModel(pb.GetModelRequest(), metadata=self.metadata), number)

    def error(self, code: grpc.StatusCode, details: str) -> YeonriError:
        """A failed call, as the exception that the caller sees."""
        if code == grpc.StatusCode.INVALID_ARGUMENT:
            return InputError(details)
        if details == AFTER_FORK:
            return ServerError(details, code)
        if code == grpc.StatusCode.UNAVAILABLE:
            hint = "" if self.answered else " (is it running, and do the port and the TLS settings match?)"
            return ServerError(f"no answer from the gateway at {self.target}{hint}: {details}", code)
        return ServerError(f"the gateway at {self.target} answered {code.name}: {details}", code)

    def close(self) -> None:
        self.closed = True
        if self._owns_channels:
            self._channels.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._recipe,)


def _unpickled(recipe: str) -> Connections:
    """Copies share their channels, which stay open, so a process connects once however many tasks it is sent."""
    connections = object.__new__(Connections)
    vars(connections).update(vars(_original(recipe)), _owns_channels=False)
    return connections


@cache
def _original(recipe: str) -> Connections:
    return Connections(**json.loads(recipe))


def _read(path: File | None) -> bytes | None:
    try:
        return Path(path).read_bytes() if path else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
