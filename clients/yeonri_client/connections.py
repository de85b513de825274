"""Channels to gateways, and what their failures mean."""

import sys
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypedDict

import grpc

from yeonri.errors import InputError, YeonriError
from yeonri.v1 import parser_pb2 as pb
from yeonri.v1.parser_pb2_grpc import ParserServiceStub

File = str | PathLike[str]

CODES = {code.value[0]: code for code in grpc.StatusCode}
RETRYABLE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.CANCELLED)

CHANNEL_OPTIONS = (
    # Workers are balanced by connection, so no two channels may share one.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.min_reconnect_backoff_ms", 5000),  # despite its name, the time allowed for one attempt to connect
    # Pings find a gateway that vanished without closing its sockets.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class ServerError(YeonriError):
    """The gateway cannot be reached, refused the caller, or failed."""

    def __init__(self, message: str, code: grpc.StatusCode = grpc.StatusCode.UNKNOWN) -> None:
        super().__init__(message)
        self.code = code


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
        self._channels: list[grpc.Channel] = []

    @cached_property
    def stubs(self) -> list[ParserServiceStub]:
        channels = [
            grpc.secure_channel(address, self.credentials, CHANNEL_OPTIONS)
            if self.credentials
            else grpc.insecure_channel(address, CHANNEL_OPTIONS)
            for address in self.addresses
        ]
        self._channels += channels
        return [ParserServiceStub(channel) for channel in channels]

    @property
    def patience(self) -> float:
        """For how many seconds a failure that may pass is retried."""
        return self.retry_timeout if self.answered else self.connect_timeout

    def describe(self, stub: ParserServiceStub) -> pb.GetModelResponse:
        return stub.GetModel(pb.GetModelRequest(), metadata=self.metadata)

    def error(self, code: grpc.StatusCode, details: str) -> YeonriError:
        """A failed call, as the exception that the caller sees."""
        if code == grpc.StatusCode.INVALID_ARGUMENT:
            return InputError(details)
        if code == grpc.StatusCode.UNAVAILABLE:
            hint = "" if self.answered else " (is it running, and do the port and the TLS settings match?)"
            return ServerError(f"no answer from the gateway at {self.target}{hint}: {details}", code)
        return ServerError(f"the gateway at {self.target} answered {code.name}: {details}", code)

    def close(self) -> None:
        self.closed = True
        if sys.is_finalizing():
            return  # a channel waits for gRPC's threads to end its calls, and Python has frozen them
        for channel in self._channels:
            channel.close()


def _read(path: File | None) -> bytes | None:
    try:
        return Path(path).read_bytes() if path else None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
