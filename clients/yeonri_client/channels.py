"""gRPC channels, and keeping them out of a fork.

A child that inherits a call in progress crashes or hangs inside gRPC. So every channel is closed just before a fork,
and parent and child each connect again when they need to.
"""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakSet

import grpc

from yeonri.errors import YeonriError
from yeonri.v1.parser_pb2_grpc import ParserServiceStub

T = TypeVar("T")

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
AFTER_FORK = (
    "gRPC cannot work in this process, which was forked from one that had used it: unset GRPC_ENABLE_FORK_SUPPORT, "
    'or start processes with multiprocessing.get_context("spawn")'
)


class ServerError(YeonriError):
    """The gateway cannot be reached, refused the caller, or failed."""

    def __init__(self, message: str, code: grpc.StatusCode = grpc.StatusCode.UNKNOWN) -> None:
        super().__init__(message)
        self.code = code


class _Process:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Held while channels open or close, and across a fork."""
        self.open: WeakSet[Channels] = WeakSet()
        self.anchor: grpc.Channel | None = None
        """Never connected. Without any channel gRPC shuts down in the background, which a fork must not meet."""
        self.broken = False

    def before_fork(self) -> None:
        self.lock.acquire()
        for channels in list(self.open):
            channels.disconnect()

    def after_fork(self, *, child: bool) -> None:
        turned_off = os.environ.get("GRPC_ENABLE_FORK_SUPPORT", "").lower() in ("0", "f", "false", "n", "no")
        self.broken |= child and turned_off and self.anchor is not None
        self.lock.release()


_process = _Process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_process.before_fork,
        after_in_parent=partial(_process.after_fork, child=False),
        after_in_child=partial(_process.after_fork, child=True),
    )


class Channels:
    """One to each address. They connect when first used."""

    def __init__(self, addresses: Sequence[str], credentials: grpc.ChannelCredentials | None) -> None:
        self._addresses = addresses
        self._credentials = credentials
        self._channels: list[grpc.Channel] = []
        self._stubs: list[ParserServiceStub] = []

    def call(self, number: int, start: Callable[[ParserServiceStub], T]) -> T:
        """Start a call on one channel, or on its successor if a fork has just closed it."""
        while True:
            stubs = self._stubs or self._connect()
            try:
                return start(stubs[number])
            except ValueError:  # how gRPC says that a channel is closed
                if stubs is self._stubs:
                    raise

    def close(self) -> None:
        if sys.is_finalizing():
            return  # a channel waits for gRPC's threads to end its calls, and Python has frozen them
        with _process.lock:
            self._addresses = ()
            self.disconnect()

    def disconnect(self) -> None:
        """With the process's lock. Open calls end as CANCELLED, which the clients send again."""
        channels, self._channels, self._stubs = self._channels, [], []
        for channel in channels:
            channel.close()

    def _connect(self) -> list[ParserServiceStub]:
        with _process.lock:
            if not self._addresses:
                raise ServerError("the client is closed", grpc.StatusCode.CANCELLED)
            if _process.broken:
                raise ServerError(AFTER_FORK, grpc.StatusCode.FAILED_PRECONDITION)
            if not self._stubs:
                _process.anchor = _process.anchor or self._open(self._addresses[0])
                _process.open.add(self)
                self._channels = list(map(self._open, self._addresses))
                self._stubs = list(map(ParserServiceStub, self._channels))
            return self._stubs

    def _open(self, address: str) -> grpc.Channel:
        if self._credentials:
            return grpc.secure_channel(address, self._credentials, CHANNEL_OPTIONS)
        return grpc.insecure_channel(address, CHANNEL_OPTIONS)
