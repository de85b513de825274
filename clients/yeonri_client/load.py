"""Offering load to a gateway. Unlike the clients, it never sends anything twice."""

import asyncio
import math
import multiprocessing
import signal
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any

import grpc

from yeonri.options import Overrides
from yeonri.v1 import parser_pb2 as pb
from yeonri_client.channels import CHANNEL_OPTIONS
from yeonri_client.connections import Connections, Settings
from yeonri_client.tally import Tally

MOST_CONNECTIONS = 64
"""From one process. Further streams share them."""
MOST_OPEN_CALLS = 10_000
"""Beyond this many, one process falls behind its schedule and does not run out of memory."""
LATE_SECONDS = 0.1
"""How long after the end a message that was due before it may still be sent."""
EPSILON = 1e-6


@dataclass(frozen=True, kw_only=True)
class Plan:
    target: str
    sentences: Sequence[str]
    duration: float
    streams: int = 1
    batch: int = 1
    """Sentences in each message."""
    rate: float | None = None
    """Sentences a second from all streams together. None is a closed loop."""
    in_flight: int = 1
    """In a closed loop, the unanswered messages that each stream keeps."""
    unary: bool = False
    processes: int = 1
    timeout: float = 30.0
    """How long to wait for answers after the last message."""
    overrides: Overrides = field(default_factory=Overrides)
    settings: Settings = field(default_factory=Settings)


def run(plan: Plan) -> dict[str, Any]:
    """Carry out the plan, and report on it."""
    processes = min(plan.processes, plan.streams)
    shares = [range(first, plan.streams, processes) for first in range(processes)]
    if processes == 1:
        tallies = [_offer(plan, shares[0])]
    else:
        context = multiprocessing.get_context("spawn")  # gRPC for asyncio does not survive a fork
        with ProcessPoolExecutor(processes, context, _join, (context.Barrier(processes),)) as pool:
            tallies = list(pool.map(_offer, [plan] * processes, shares))
    settings = {name: getattr(plan, name) for name in ("streams", "batch", "duration", "rate")}
    kind = {"mode": "open" if plan.rate else "closed", "call": "unary" if plan.unary else "stream"}
    return kind | settings | Tally.join(tallies).report(plan.duration)


_wait_for_other_processes: Callable[[], object] | None = None


def _join(barrier: Any) -> None:
    global _wait_for_other_processes
    _wait_for_other_processes = barrier.wait
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback


def _offer(plan: Plan, streams: range) -> Tally:
    return asyncio.run(_Offer(plan).run(streams))


class _Offer:
    """The streams of one process."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._connections = Connections(plan.target, **plan.settings)
        self._tally = Tally(plan.batch)
        self._open_calls = asyncio.Semaphore(MOST_OPEN_CALLS)
        self._end = 0.0

    async def run(self, streams: range) -> Tally:
        plan = self._plan
        # Each process starts at its own place in the file, and messages are serialised before the clock starts.
        texts = islice(cycle(plan.sentences), len(plan.sentences) * streams.start // streams.step, None)
        requests = [
            pb.ParseRequest(sentences=list(islice(texts, plan.batch)), **plan.overrides).SerializeToString()
            for _ in range(0, len(plan.sentences), plan.batch)
        ]
        self._requests = cycle(requests)
        addresses = islice(cycle(self._connections.addresses), streams.start, None)
        channels = [self._channel(next(addresses)) for _ in streams[:MOST_CONNECTIONS]]
        with suppress(TimeoutError):  # a target that is down shows as failures
            await asyncio.wait_for(asyncio.gather(*(channel.channel_ready() for channel in channels)), 5)
        if _wait_for_other_processes:
            _wait_for_other_processes()

        start = time.monotonic()
        self._end = start + plan.duration
        paces = [_Pace(plan, number, start, self._tally) for number in streams]
        with suppress(TimeoutError):
            async with asyncio.timeout(plan.duration + plan.timeout), asyncio.TaskGroup() as self._tasks:
                for pace, channel in zip(paces, cycle(channels), strict=False):
                    self._tasks.create_task((self._calls if plan.unary else self._streams)(channel, pace))
        self._tally.seconds = time.monotonic() - start
        for pace in paces:
            pace.give_up()
        await asyncio.gather(*(channel.close() for channel in channels))
        return self._tally

    def _channel(self, address: str) -> grpc.aio.Channel:
        if credentials := self._connections.credentials:
            return grpc.aio.secure_channel(address, credentials, CHANNEL_OPTIONS)
        return grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)

    async def _calls(self, channel: grpc.aio.Channel, pace: "_Pace") -> None:
        parse = channel.unary_unary(_method("Parse"), response_deserializer=pb.ParseResponse.FromString)

        async def call(due: float) -> None:
            try:
                self._tally.reply(await parse(next(self._requests), metadata=self._connections.metadata), due)
            except grpc.RpcError as error:
                self._tally.error(error.code())
            finally:
                self._open_calls.release()
                pace.answered()

        while (due := await pace.next()) is not None:
            self._tally.send()
            await self._open_calls.acquire()
            self._tasks.create_task(call(due))

    async def _streams(self, channel: grpc.aio.Channel, pace: "_Pace") -> None:
        """One stream, opened again whenever it breaks."""
        parse = channel.stream_stream(_method("ParseStream"), response_deserializer=pb.ParseResponse.FromString)
        while not pace.over:
            call, unanswered = parse(metadata=self._connections.metadata), deque[float]()
            writer = self._tasks.create_task(self._write(call, pace, unanswered))
            try:
                async for reply in call:
                    self._tally.reply(reply, unanswered.popleft())
                    pace.answered()
            except grpc.RpcError as error:
                writer.cancel()
                for _ in unanswered:
                    self._tally.error(error.code())
                    pace.answered()
                await asyncio.sleep(0.1)
            if time.monotonic() >= self._end:
                pace.give_up()

    async def _write(self, call: Any, pace: "_Pace", unanswered: deque[float]) -> None:
        with suppress(grpc.RpcError, asyncio.InvalidStateError):  # the reader hears of it too
            while (due := await pace.next()) is not None:
                self._tally.send()
                unanswered.append(due)
                await call.write(next(self._requests))
            await call.done_writing()


class _Pace:
    """When one stream's messages are due. An open loop keeps its schedule however late the answers are."""

    def __init__(self, plan: Plan, number: int, start: float, tally: Tally) -> None:
        self.over = False
        self._end = start + plan.duration
        self._tally = tally
        self._room = asyncio.Semaphore(plan.in_flight)
        self._interval = plan.batch * plan.streams / plan.rate if plan.rate else None
        self._due = start + (self._interval or 0) * number / plan.streams

    async def next(self) -> float | None:
        """Wait for the next message's turn, and return the time that it was meant to be sent."""
        if self._interval is None:
            await self._room.acquire()
            self._due = time.monotonic()
        if max(self._due + EPSILON, time.monotonic() - LATE_SECONDS) >= self._end:
            self.give_up()
            return None
        due = self._due
        if self._interval is not None:
            await asyncio.sleep(due - time.monotonic())
            self._due += self._interval
        return due

    def answered(self) -> None:
        self._room.release()

    def give_up(self) -> None:
        if not self.over and self._interval is not None:
            self._tally.skip(max(math.ceil((self._end - self._due - EPSILON) / self._interval), 0))
        self.over = True


def _method(name: str) -> str:
    return f"/yeonri.v1.ParserService/{name}"
