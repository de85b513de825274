"""The gateway without its transports: checks a request, admits it, and has it parsed."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.gateway import metrics
from yeonri.gateway.admission import Admission
from yeonri.gateway.batcher import Batcher
from yeonri.gateway.buffers import Account, Buffers
from yeonri.gateway.config import MAX_ITEMS, Config
from yeonri.gateway.engine import Engine
from yeonri.gateway.failures import Failure
from yeonri.gateway.jobs import MORPHEME_WORK, Job, Request
from yeonri.gateway.tracing import Tracer
from yeonri.layers import LAYER_NAMES
from yeonri.options import DECODERS, MAX_CHARACTERS, MAX_WORDS, Options, Split

QUICK_WORK = 6000
"""A caller with no more than this outstanding is interactive. Its work has a queue and threads of its own."""
TINY_WORK = 600
"""About a millisecond. An idle worker parses this much on the event loop, where it holds up nobody for long."""


class Gateway:
    """Used on the event loop alone."""

    def __init__(self, engine: Engine, config: Config, tracer: Tracer | None = None) -> None:
        self.config = config
        self.tracer = tracer
        self.buffers = Buffers(config)
        self.pipeline = engine.pipeline
        self.manifest = engine.pipeline.model.manifest
        present = {
            "trees": any(scheme.relations for scheme in self.manifest.schemes),
            "entities": bool(self.pipeline.entity_names),
            "morphemes": not config.no_morphemes,
        }
        self.layers = [name for name in LAYER_NAMES if present.get(name, True)]
        self.draining = False
        """Told to stop, and so not ready."""
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done once it takes no more work."""
        self.calls = self.streams = 0
        self._engine = engine
        self._options = lru_cache(1024)(self._resolve)
        self._admissions = {name: Admission(name, config.queue_characters) for name in metrics.QUEUES}
        self._batchers = {
            name: Batcher(name, engine.run, threads=config.threads, budget=config.batch_characters)
            for name in metrics.QUEUES
        }

    @property
    def ready(self) -> bool:
        return self._engine.encoder.ready and not self.draining

    def describe(self) -> dict[str, Any]:
        """The fields of a `GetModelResponse`."""
        return {
            "schemes": [scheme.name for scheme in self.manifest.schemes],
            "decoders": list(DECODERS),
            "layers": self.layers,
            "limits": {
                "message_bytes": self.config.max_message_bytes,
                "message_items": MAX_ITEMS,
                "sentence_characters": MAX_CHARACTERS,
                "sentence_words": MAX_WORDS,
                "streams": self.config.max_streams,
            },
            "content_hash": self.manifest.content_hash,
            "analyser": "" if self.config.no_morphemes else self.config.analyser,
            "dictionary_hash": self.pipeline.dictionary.digest if self.pipeline.dictionary else "",
        }

    def job(self, request: Request, account: Account | None = None, timeout: float | None = None) -> Job:
        """Check a request. Nothing is spent on its text until it has been admitted."""
        if request.count > MAX_ITEMS:
            raise InputError(f"the request has {request.count:,} items, over the limit of {MAX_ITEMS:,}")
        options, split = self._options(**request.overrides)
        cost = MORPHEME_WORK[self.config.analyser] if options.morphemes else 1
        sentences, longest_reply = self._sentences(request, split), self.buffers.longest_reply
        job = Job(request, options, sentences, cost=cost, longest_reply=longest_reply, timeout=timeout)
        job.account = account
        return job

    def trace(self, job: Job, name: str, headers: Mapping[str, Any]) -> None:
        """Start the job's span, which `record` ends."""
        if self.tracer:
            layers = [layer for layer in LAYER_NAMES if getattr(job.options, layer)]
            job.span = self.tracer.request(name, headers, work=job.work, scheme=job.options.scheme, layers=layers)

    async def call(self, job: Job) -> list[Any]:
        """The rendered pieces of a request that is refused at once unless there is room for it."""
        if self.closed.done() or not self._engine.encoder.ready:
            reason = "it is shutting down" if self.draining else "no Triton replica answers with its model"
            raise Failure("unavailable", f"the gateway is not ready: {reason}")
        queue = _queue_for(job.work)
        if not self._admissions[queue].admit(job.work):
            raise Failure("overloaded", "the gateway is overloaded: try again shortly, or use a stream, which waits")
        self._start(job, queue, streamed=False)
        self.calls += 1
        try:
            result = await job.future
        finally:
            self.calls -= 1
        if isinstance(result, Failure):
            raise result
        return result

    async def enqueue(self, job: Job, backlog: int) -> None:
        """Start a stream's job once there is room. `backlog` is the stream's work that is not yet answered."""
        queue = _queue_for(backlog + job.work)
        try:
            await self._admissions[queue].wait(job.work)
        except asyncio.CancelledError:
            job.release()
            record("stream", "cancelled", job)
            raise
        self._start(job, queue, streamed=True)

    async def idle(self, seconds: float) -> bool:
        """Wait at most this long for every call and stream to end."""
        deadline = time.monotonic() + seconds
        while (self.calls or self.streams) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return not (self.calls or self.streams)

    async def close(self) -> None:
        self._engine.encoder.close()
        for batcher in self._batchers.values():
            await asyncio.to_thread(batcher.close)
        if self.tracer:
            await asyncio.to_thread(self.tracer.close)

    def _start(self, job: Job, queue: str, *, streamed: bool) -> None:
        job.on_release.append(partial(self._admissions[queue].release, job.work, streamed=streamed))
        if job.work <= TINY_WORK and self._engine.on_cpu and self._is_alone(job, streamed):
            # One turn of the loop first, so that requests that came together are seen, and batched.
            asyncio.get_running_loop().call_soon(self._start_tiny, job, queue, streamed)
        else:
            self._batchers[queue].submit(job)

    def _start_tiny(self, job: Job, queue: str, streamed: bool) -> None:
        batcher = self._batchers[queue]
        (batcher.run_here if self._is_alone(job, streamed) else batcher.submit)(job)

    def _is_alone(self, job: Job, streamed: bool) -> bool:
        """Whether no other request is being read, parsed or answered."""
        admitted = sum(admission.held for admission in self._admissions.values())
        return admitted == job.work and self.buffers.calls <= (not streamed) and not self.buffers.held

    def _resolve(self, **overrides: Any) -> tuple[Options, Split]:
        """The options that a batch shares, with defaults spelt out so that equal requests batch together."""
        if self.config.no_morphemes and overrides.setdefault("morphemes", False):
            raise InputError("this gateway has no morphemes: it was started with --no-morphemes")
        options = Options(**{name: value for name, value in overrides.items() if value != ""})
        scheme = self.manifest.schemes[self.manifest.scheme_index(options.scheme)]
        return replace(options, scheme=scheme.name, split="none"), options.split

    def _sentences(self, request: Request, split: Split) -> Iterator[tuple[int, Span]]:
        if request.kind == "sentences":
            return enumerate(map(Span, request.items))
        if request.kind == "words":
            return enumerate(Span.from_words(*item) for item in request.items)
        splitter = self.pipeline.splitter
        return ((item, span) for item, text in enumerate(request.items) for span in splitter.split(text, split))


def _queue_for(work: int) -> str:
    return "quick" if work <= QUICK_WORK else "bulk"


def record(transport: str, outcome: str, job: Job | None) -> None:
    """Count a request that has ended."""
    now = time.monotonic()
    if job and outcome == "ok":
        metrics.REQUEST_SECONDS_BY[transport].observe(now - job.arrived)
    elif job and outcome == "cancelled" and now > job.deadline - 0.01:
        outcome = "expired"  # a caller whose deadline passes cancels, by its own clock
    metrics.REQUESTS_BY[transport, outcome].inc()
    if job and job.span:
        job.span.end(failed=outcome not in ("ok", "invalid", "cancelled"), outcome=outcome, sentences=job.taken)
