"""The library's parser: splits texts, batches their sentences, and runs the pipeline on a few threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar, Unpack

from yeonri.columns import Columns, Span
from yeonri.document import Document, Sentence, sentences_of
from yeonri.encoders import open_encoder
from yeonri.errors import InputError
from yeonri.model import Model
from yeonri.model.threads import default_threads, in_order
from yeonri.options import BATCH_CHARACTERS, AnalyserName, Options, Overrides
from yeonri.pipeline import Pipeline

T = TypeVar("T")
FIRST_BATCH_CHARACTERS = 3_000
"""Batches double from this size, so the first results come quickly."""


@dataclass(frozen=True)
class Setup:
    """What `yeonri.load` is told, apart from the `Options`."""

    model: Path | None = None
    analyser: AnalyserName = "kiwi"
    user_dictionary: Path | None = None
    threads: int | None = None
    device: str = "cpu"


class Parser:
    """Made by `yeonri.load`. Safe to share between threads, and to pickle."""

    def __init__(self, setup: Setup, options: Options) -> None:
        if setup.threads is not None and setup.threads < 1:
            raise InputError("threads must be at least 1")
        model = Model.open(setup.model)
        model.manifest.scheme_index(options.scheme)
        self.setup = setup
        self.options = options
        self.threads = setup.threads or default_threads()
        self.pipeline = Pipeline(
            model, analyser=setup.analyser, user_dictionary=setup.user_dictionary, threads=self.threads
        )
        self.encoder = open_encoder(model, setup.device)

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
        return sentences_of(spans, self.columns(spans, options))

    def columns(self, spans: list[Span], options: Options) -> Columns:
        """The same as arrays."""
        return self.pipeline.run(spans, options, self.encoder)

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
        return chain.from_iterable(self._each(partial(self.parse_batch, options=options), batches))

    def _each(self, work: Callable[[list[Span]], T], batches: Iterator[list[Span]]) -> Iterator[T]:
        """The first batch is done on this thread, so that a short text starts no other."""
        yield from map(work, islice(batches, 1))
        for second in batches:
            yield from in_order(work, chain([second], batches), self.threads)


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
