"""Batches across requests. A free thread takes whatever is waiting, so an idle gateway adds no wait."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from yeonri.columns import Columns, Span
from yeonri.gateway import metrics
from yeonri.gateway.failures import failure_of
from yeonri.gateway.jobs import Job, Part, Piece
from yeonri.gateway.stages import Stages
from yeonri.options import Options

Run = Callable[[list[Span], Options, float, Stages], Columns]
"""Parses one batch by a deadline."""


class Batcher:
    """Each thread splits, parses and renders a whole batch, so a request leaves the event loop only once."""

    def __init__(self, name: str, run: Run, *, threads: int, budget: int) -> None:
        self._run = run
        self._name = name
        self._budget = budget
        self._loop = asyncio.get_running_loop()
        self._wait = metrics.QUEUE_WAIT.labels(name)
        self._arrival = threading.Condition(threading.Lock())
        self._waiting: dict[Options, deque[Job]] = {}
        """A batch has one set of options, and the sets take turns."""
        self._closed = False
        self._threads = [threading.Thread(target=self._work, name=name, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job, *, first: bool = False) -> None:
        with self._arrival:
            jobs = self._waiting.setdefault(job.options, deque())
            jobs.insert(0 if first else len(jobs), job)
            self._arrival.notify()

    def run_here(self, job: Job) -> None:
        """Parse a small job on the event loop, which spares it the way to a thread and back."""
        _settle(self._batch(job))

    def close(self) -> None:
        """Wait for the batches that are running. Waiting jobs are left."""
        with self._arrival:
            self._closed = True
            self._arrival.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while job := self._next():
            parts = self._batch(job)
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(_settle, parts)
            del job, parts  # an idle thread holds nobody's text

    def _next(self) -> Job | None:
        with self._arrival:
            while not (self._waiting or self._closed):
                self._arrival.wait()
            return None if self._closed else self._pop(next(iter(self._waiting)))

    def _pop(self, options: Options) -> Job | None:
        if not (jobs := self._waiting.pop(options, None)):
            return None
        job = jobs.popleft()
        if jobs:
            self._waiting[options] = jobs
        return job

    def _batch(self, job: Job) -> list[Part]:
        started = time.monotonic()
        parts = self._gather(job)
        _stages(parts).past("split", started)
        if live := [part for part in parts if part.spans and part.result is None]:
            self._parse(live)
        return parts

    def _gather(self, first: Job) -> list[Part]:
        job: Job | None = first
        parts, room = [], self._budget
        while job:
            parts.append(part := Part(job, job.taken))
            if not job.taken:
                self._wait.observe(time.monotonic() - job.arrived)
                if job.span:
                    job.span.child("queue", job.arrived, queue=self._name).end()
            try:
                job.take(part, room)
            except Exception as error:
                part.spans, part.last, part.result = [], True, failure_of(error)
            if not part.last:
                # A small job keeps its place, and a long one lets the others have a turn.
                self.submit(job, first=job.size <= self._budget)
            if (room := room - part.size) <= 0:
                break
            with self._arrival:
                job = self._pop(first.options)
        return parts

    def _parse(self, parts: list[Part]) -> None:
        spans, stages = [span for part in parts for span in part.spans], _stages(parts)
        try:
            columns = self._run(spans, parts[0].job.options, max(part.job.deadline for part in parts), stages)
        except Exception as error:
            failure = failure_of(error)
            for part in parts:
                if len(parts) > 1 and failure.outcome != "unavailable":
                    self._parse([part])  # one request's text must not fail its neighbours
                else:
                    part.result = failure
            return
        with stages("reply"):
            row = 0
            for part in parts:
                share = columns if len(parts) == 1 else columns.cut(row, row + len(part.spans))
                row += len(part.spans)
                try:
                    part.result = part.job.render(Piece(part.first, part.items, part.spans, share))
                except Exception as error:
                    part.result = failure_of(error)


def _stages(parts: list[Part]) -> Stages:
    return Stages([part.job.span for part in parts if part.job.span], sum(len(part.spans) for part in parts))


def _settle(parts: list[Part]) -> None:
    for part in parts:
        part.job.settle(part)
