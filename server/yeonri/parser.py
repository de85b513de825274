"""The library's parser: splits texts, batches their sentences, and runs the pipeline on a few threads."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from typing import Unpack

from yeonri.columns import Span
from yeonri.document import Document, Sentence, sentences_of
from yeonri.encoders import open_encoder
from yeonri.errors import InputError
from yeonri.options import BATCH_CHARACTERS, Options, Overrides
from yeonri.pipeline import Pipeline

FIRST_BATCH_CHARACTERS = 3_000
"""Batches double from this size, so the first results come quickly."""
DEFAULT_THREADS = 4
"""At most: beyond it the GIL is the limit, and processes are the way to scale."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Parser:
    """Made by `yeonri.load`. Safe to share between threads."""

    def __init__(
        self, pipeline: Pipeline, options: Options, *, threads: int | None = None, device: str = "cpu"
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError("threads must be at least 1")
        pipeline.model.manifest.scheme_index(options.scheme)
        self.pipeline = pipeline
        self.options = options
        self.threads = threads or min(usable_cores(), DEFAULT_THREADS)
        pipeline.analyser.threads = self.threads
        self.encoder = open_encoder(pipeline.model, device)

    def parse(self, text: str, **overrides: Unpack[Overrides]) -> Document:
        """Parse one document."""
        options = self._options(overrides)
        return Document(text, tuple(self._parse_batches(batches_of(self._split(text, options)), options)))

    def parse_many(self, texts: Iterable[str], **overrides: Unpack[Overrides]) -> Iterator[Document]:
        """Parse documents lazily and in order, batching sentences across them."""
        if isinstance(texts, str):
            raise TypeError("parse_many takes an iterable of texts: use parse for one")
        return self._documents(texts, self._options(overrides))

    def parse_words(
        self, forms: Iterable[str], space_after: Iterable[bool] | None = None, **overrides: Unpack[Overrides]
    ) -> Sentence:
        """Parse one sentence that is already cut into words."""
        forms = list(forms)
        span = Span.from_words(forms, [True] * len(forms) if space_after is None else space_after)
        return self.parse_batch([span], self._options(overrides))[0]

    def parse_spans(self, spans: Iterable[Span], **overrides: Unpack[Overrides]) -> Iterator[Sentence]:
        """Parse sentences that are already split, lazily: one result each, in order."""
        return self._parse_batches(batches_of(spans), self._options(overrides))

    def parse_batch(self, spans: list[Span], options: Options) -> list[Sentence]:
        """Parse sentences as one batch, on this thread."""
        return sentences_of(spans, self.pipeline.run(spans, options, self.encoder))

    def _options(self, overrides: Overrides) -> Options:
        return replace(self.options, **overrides) if overrides else self.options

    def _split(self, text: str, options: Options) -> Iterable[Span]:
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        return self.pipeline.splitter.split(text, options.split)

    def _documents(self, texts: Iterable[str], options: Options) -> Iterator[Document]:
        waiting: deque[tuple[str, int]] = deque()
        failure: list[Exception] = []

        def spans() -> Iterator[Span]:
            try:
                for text in texts:
                    own = list(self._split(text, options))
                    waiting.append((text, len(own)))
                    yield from own or [Span("")]  # a blank text still takes its turn
            except Exception as error:  # raised once the texts before it have been returned
                failure.append(error)

        sentences = self._parse_batches(batches_of(spans()), options)
        for first in sentences:
            text, count = waiting.popleft()
            yield Document(text, (first, *islice(sentences, count - 1)) if count else ())
        if failure:
            raise failure[0]

    def _parse_batches(self, batches: Iterator[list[Span]], options: Options) -> Iterator[Sentence]:
        for batch in islice(batches, None if self.threads == 1 else 1):
            yield from self.parse_batch(batch, options)
        if (second := next(batches, None)) is None:
            return
        with ThreadPoolExecutor(self.threads) as pool:
            running: deque[Future[list[Sentence]]] = deque()
            for batch in chain([second], batches):
                running.append(pool.submit(self.parse_batch, batch, options))
                while running and (running[0].done() or len(running) > self.threads):
                    yield from running.popleft().result()
            for future in running:
                yield from future.result()


def batches_of(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Consecutive sentences, gathered by their size."""
    batch: list[Span] = []
    size, budget = 0, FIRST_BATCH_CHARACTERS
    for span in spans:
        batch.append(span)
        size += len(span.text) + 1
        if size >= budget:
            yield batch
            batch, size, budget = [], 0, min(2 * budget, BATCH_CHARACTERS)
    if batch:
        yield batch
