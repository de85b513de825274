"""A worker's memory for messages and unsent replies, counted by connection.

`Intake` and `Admission` keep callers within the limit by making them wait, or by refusing them. They cannot hold back
a caller who leaves replies unread, or idle streams that all send large messages at once. So past the limit, the
connection that holds most is dropped.
"""

import asyncio
import ctypes
import logging
import mmap
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from yeonri.gateway import metrics, sockets
from yeonri.gateway.admission import Budget
from yeonri.gateway.config import Config
from yeonri.gateway.intake import WINDOW_BYTES, Intake

log = logging.getLogger(__name__)

TICK_SECONDS = 0.02
SURVEY_SECONDS = 5.0
BUSY_SURVEY_SECONDS = 0.5
"""While somebody waits to be read."""
TRIM_SECONDS = 1.0
SURVEY_GROWTH = 8 << 20
"""Sockets are surveyed whenever the process's peak memory has grown by this much, and otherwise only now and then."""
FRAMING_BYTES = 512
"""More than the headers, frames and TLS records around one message take, besides a hundredth of its size."""


@dataclass(slots=True, eq=False)
class Connection:
    hang_up: Callable[[], object]
    callers: int = 0
    held: int = 0
    """Messages that we have read, and replies."""
    arriving: int = 0
    """What gRPC had taken in and not yet handed over, at the last survey."""
    delivered: int = 0
    """What it has handed over or thrown away, in all."""
    received: int = 0
    flowing: bool = False
    """Whether a large message was on its way between the last two surveys."""
    dropped: bool = False


class Account:
    """What one call or stream holds. Closing it lets go of everything."""

    __slots__ = ("_buffers", "_closed", "_held", "_streamed", "connection")

    def __init__(self, buffers: "Buffers", connection: Connection, *, streamed: bool) -> None:
        self.connection = connection
        self._buffers = buffers
        self._streamed = streamed
        self._held = 0
        self._closed = False
        connection.callers += 1
        buffers.calls += not streamed

    def add(self, size: int) -> None:
        """A negative size is given back."""
        if not self._closed:
            self._held += size
            self.connection.held += size
            self._buffers.held += size

    def delivered(self, size: int) -> None:
        """gRPC no longer has this many of the bytes that came on the connection."""
        self.connection.delivered += size + size // 100 + FRAMING_BYTES
        self.connection.arriving = max(self.connection.arriving - size, 0)

    def flowing(self) -> bool:
        return self.connection.flowing

    def close(self) -> None:
        self.add(-self._held)
        self._closed = True
        self.connection.callers -= 1
        self._buffers.calls -= not self._streamed
        if not self.connection.callers:
            self._buffers.http.discard(self.connection)


class Buffers:
    def __init__(self, config: Config) -> None:
        self.limit = config.buffer_limit
        self.longest_reply = 2 * self.limit // 5
        """gRPC makes a copy of a reply, and both must fit."""
        self.for_calls, self.for_streams = Intake(self.limit // 5, patience=3), Intake(self.limit // 5, patience=15)
        self.for_bodies = Budget(self.limit // 5)
        self.held = 0
        self.calls = 0
        """Unary and HTTP calls, from their first byte to their last."""
        self.http: set[Connection] = set()
        self._grpc: dict[str, Connection] = {}
        self._port = config.port
        self._loop = asyncio.get_running_loop()

    def grpc_account(self, peer: str, *, streamed: bool) -> Account:
        if not (connection := self._grpc.get(peer)) or connection.dropped:
            connection = self._grpc[peer] = Connection(partial(sockets.hang_up, self._port, sockets.peer_name(peer)))
        return Account(self, connection, streamed=streamed)

    def http_account(self, hang_up: Callable[[], object]) -> Account:
        self.http.add(connection := Connection(partial(self._loop.call_soon_threadsafe, hang_up)))
        return Account(self, connection, streamed=False)

    async def watch(self) -> None:
        """Keep to the limit until cancelled. It takes a thread, because a flood of messages is what stalls the loop."""
        stop = threading.Event()
        threading.Thread(target=self._watch, args=(stop,), name="buffers", daemon=True).start()
        try:
            await self._loop.create_future()
        finally:
            stop.set()

    def _watch(self, stop: threading.Event) -> None:
        peak, surveyed, intakes = 0, 0.0, (self.for_calls, self.for_streams)
        idle_size, trimmed = _resident_bytes(), 0.0
        while not stop.wait(TICK_SECONDS if self._grpc or self.http else 5 * TICK_SECONDS):
            now, resident = time.monotonic(), _resident_bytes()
            if resident > idle_size + self.limit // 2 and now - trimmed > TRIM_SECONDS:
                _trim()
                trimmed, peak = now, min(peak, _resident_bytes())
            interval = BUSY_SURVEY_SECONDS if any(intake.waiting for intake in intakes) else SURVEY_SECONDS
            routine = now - surveyed > interval
            if routine or self.held > self.limit or resident > peak + SURVEY_GROWTH:
                peak = max(peak, resident)
                with suppress(OSError):  # out of descriptors for now
                    self._survey(routine=routine)
                    self._shed()
            if routine and not stop.is_set():
                surveyed = time.monotonic()
                for intake in intakes:
                    self._loop.call_soon_threadsafe(intake.drop_idle_reservations, now)

    def _survey(self, *, routine: bool) -> None:
        known = [(peer, connection, connection.delivered) for peer, connection in self._grpc.copy().items()]
        received = sockets.received(self._port) if known else {}
        for peer, connection, delivered_before in known:
            if (total := received.get(sockets.peer_name(peer))) is None:
                connection.arriving = 0
                if not connection.callers and self._grpc[peer] is connection:
                    del self._grpc[peer]
                continue
            excess = max(delivered_before - total, 0)  # it is counted generously
            connection.delivered -= excess
            if not connection.callers:
                connection.delivered = max(connection.delivered, total)
            connection.arriving = max(total - connection.delivered, 0)
            if routine:
                connection.flowing = min(connection.arriving, total - connection.received) > WINDOW_BYTES
                connection.received = total

    def _shed(self) -> None:
        connections = *self.http.copy(), *self._grpc.copy().values()
        sizes = {each: each.held + each.arriving for each in connections if not each.dropped}
        total = sum(sizes.values())
        for connection in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if total <= self.limit:
                break
            log.warning("out of buffer space: dropping a connection", extra={"fields": {"bytes": sizes[connection]}})
            metrics.DROPPED_CONNECTIONS.inc()
            connection.hang_up()
            connection.dropped = True
            total -= sizes[connection]


def _trim() -> None:
    """glibc keeps what a flood has freed for the threads that used it, so the next flood would add to it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _resident_bytes() -> int:
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:  # not Linux, or out of descriptors
        return 0
