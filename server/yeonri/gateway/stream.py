"""One stream: requests are read as there is room for them, and replies are written in order."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from yeonri.gateway import metrics
from yeonri.gateway.core import Gateway, record
from yeonri.gateway.failures import Failure
from yeonri.gateway.jobs import REQUEST_WORK, Job

Entry = tuple[str, Job | Failure]
"""A request's id, and its job or why it has none."""
Read = Callable[[], Awaitable[Entry | None]]
Write = Callable[[str, Job | None, list[Any] | Failure], Awaitable[None]]


class Stream:
    """Reading stops while the window is full or a write is stuck, and flow control then slows the client.

    A job gives its share of the queue back when it is parsed, so a client that does not read holds up nobody else.
    """

    def __init__(self, gateway: Gateway, read: Read, write: Write) -> None:
        self._gateway = gateway
        self._read = read
        self._write = write
        self._window = gateway.config.queue_characters // 2
        self._backlog = 0
        self._writing = False
        self._written = asyncio.Event()
        self._entries: asyncio.Queue[Entry | None] = asyncio.Queue()

    async def run(self) -> None:
        """Until the client has finished and has every reply. Raises `Failure` if the gateway ends the stream."""
        gateway = self._gateway
        if gateway.streams >= gateway.config.max_streams:
            record("stream", "overloaded", None)
            raise Failure("overloaded", f"this worker has {gateway.streams:,} open streams, which is its limit")
        reader = asyncio.create_task(self._read_all())
        reader.add_done_callback(lambda _: self._entries.put_nowait(None))

        def stop_reading(_: object = None) -> None:
            reader.cancel()

        gateway.closed.add_done_callback(stop_reading)
        gateway.streams += 1
        metrics.STREAMS.inc()
        try:
            while entry := await self._entries.get():
                await self._reply(*entry)
            if reader.cancelled():
                raise Failure("unavailable", "the gateway is shutting down: send what is unanswered again")
            reader.result()
        finally:
            gateway.streams -= 1
            metrics.STREAMS.dec()
            gateway.closed.remove_done_callback(stop_reading)
            stop_reading()
            self._abandon()

    async def _read_all(self) -> None:
        while await self._read_one():
            # A write takes a few turns of the loop even when it is not stuck, so small backlogs do not wait for it.
            while self._backlog >= (self._window // 8 if self._writing else self._window):
                self._written.clear()
                await self._written.wait()

    async def _read_one(self) -> bool:
        if entry := await self._read():
            job = entry[1]
            if isinstance(job, Job):
                await self._gateway.enqueue(job, self._backlog)
            self._backlog += _work(job)
            self._entries.put_nowait(entry)
        return entry is not None

    async def _reply(self, request_id: str, pending: Job | Failure) -> None:
        job, outcome = pending if isinstance(pending, Job) else None, "cancelled"
        try:
            result = await pending.future if isinstance(pending, Job) else pending
            outcome = result.outcome if isinstance(result, Failure) else "ok"
        finally:
            record("stream", outcome, job)
        self._writing = True
        await self._write(request_id, job, result)
        self._writing = False
        self._backlog -= _work(pending)
        self._written.set()

    def _abandon(self) -> None:
        while not self._entries.empty():
            if (entry := self._entries.get_nowait()) and isinstance(job := entry[1], Job):
                job.future.cancel()
                record("stream", "cancelled", job)


def _work(pending: Job | Failure) -> int:
    return pending.work if isinstance(pending, Job) else REQUEST_WORK
