"""The library's parser: splits texts, batches their sentences, and runs the pipeline on a few threads."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from os import PathLike
from typing import Any, TypeVar, Unpack
from weakref import WeakValueDictionary

from yeonri import __version__
from yeonri.columns import Span
from yeonri.document import Document, Morpheme, Sentence, handed_over, sentences_of
from yeonri.encoders import open_encoder
from yeonri.errors import InputError
from yeonri.formats.arrow import Rows, parse_table
from yeonri.model import Model
from yeonri.model.threads import default_threads, in_order
from yeonri.morphology.tokens import Selection
from yeonri.options import BATCH_CHARACTERS, AnalyserName, Options, Overrides, Split
from yeonri.pipeline import Pipeline
from yeonri.segmentation.cutting import was_cut
from yeonri.segmentation.passages import passages

T = TypeVar("T")
FIRST_BATCH_CHARACTERS = 3_000
"""Batches double from this size, so the first results come quickly."""


@dataclass(frozen=True)
class Setup:
    """What `yeonri.load` is told, apart from the `Options`."""

    model: str | PathLike[str] | None = None
    analyser: AnalyserName = "kiwi"
    user_dictionary: str | PathLike[str] | None = None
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
        return Document(
            text, tuple(self._parse_spans(self.pipeline.splitter.split(_checked(text), options.split), options))
        )

    def parse_many(self, texts: Iterable[str], **overrides: Unpack[Overrides]) -> Iterator[Document]:
        """Parse documents lazily and in order, batching sentences across them."""
        options = self._options(overrides)
        split = partial(self.pipeline.splitter.split, mode=options.split)
        return (
            Document(*pair) for pair in _by_text(_several(texts), split, partial(self._parse_spans, options=options))
        )

    def parse_words(
        self, forms: Iterable[str], space_after: Iterable[bool] | None = None, **overrides: Unpack[Overrides]
    ) -> Sentence:
        """Parse one sentence that is already cut into words."""
        forms = list(forms)
        span = Span.from_words(forms, [True] * len(forms) if space_after is None else space_after)
        return self.parse_batch([span], self._options(overrides))[0]

    def parse_spans(self, spans: Iterable[Span], **overrides: Unpack[Overrides]) -> Iterator[Sentence]:
        """Parse sentences that are already split, lazily: one result each, in order."""
        return self._parse_spans(spans, self._options(overrides))

    def parse_table(self, table: T, column: str, *, rows: Rows = "documents", **overrides: Unpack[Overrides]) -> T:
        """Parse a column of an Arrow, pandas or Polars table into a table of the same kind. `rows` is what a row is."""
        return parse_table(partial(self.parse_many, **overrides), table, column, rows)

    def parse_batch(self, spans: list[Span], options: Options) -> list[Sentence]:
        """Parse sentences as one batch, on this thread."""
        return sentences_of(spans, self.pipeline.run(spans, options, self.encoder))

    def sentences(self, text: str, *, split: Split | None = None) -> list[Span]:
        """The sentences that `parse` would find, each with its `text`, `start` and `end`. Nothing is parsed."""
        return list(
            self.pipeline.splitter.split(_checked(text), self._options({"split": split} if split else {}).split)
        )

    def respace(self, text: str) -> str:
        """The text with a space wherever `parse` finds one missing, and no other change."""
        spans = self.sentences(text, split="auto")
        places = [*chain.from_iterable(self._each(self.pipeline.missing_spaces, spans))]
        places += [
            span.end for span, following in pairwise(spans) if span.end == following.start and not was_cut(span.text)
        ]
        return " ".join(text[start:end] for start, end in pairwise([0, *sorted(places), len(text)]))

    def tokenize(
        self,
        text: str,
        *,
        tags: Iterable[str] | None = None,
        content: bool = False,
        dictionary_form: bool = False,
    ) -> list[Morpheme]:
        """The morphemes of a text in one flat list, with URLs, hashtags and the like whole. Nothing else runs.

        Keep only `tags` (NN stands for all that start so), or only `content` words. With `dictionary_form`, 먹 is 먹다.
        """
        selection = Selection.of(tags, content, dictionary_form)
        return list(chain.from_iterable(self._tokens(passages(_checked(text)), selection)))

    def tokenize_many(
        self,
        texts: Iterable[str],
        *,
        tags: Iterable[str] | None = None,
        content: bool = False,
        dictionary_form: bool = False,
    ) -> Iterator[list[Morpheme]]:
        """`tokenize` for each text, lazily and in order, in batches."""
        work = partial(self._tokens, selection=Selection.of(tags, content, dictionary_form))
        return (list(chain.from_iterable(parts)) for _, parts in _by_text(_several(texts), passages, work))

    def __reduce__(self) -> tuple[Any, ...]:
        """The way to load it, as one string, so that equal settings give equal bytes."""
        recipe = json.dumps([asdict(self.setup), asdict(self.options), self._identity()], default=str)
        _PICKLED[recipe] = self
        return _unpickled, (recipe,)

    def _identity(self) -> list[str]:
        """What else decides its results. Caches such as that of `datasets.map` know a parser by its pickle."""
        manifest, dictionary = self.pipeline.model.manifest, self.pipeline.dictionary
        return [__version__, manifest.content_hash, repr(manifest.decoding), dictionary.digest if dictionary else ""]

    def _options(self, overrides: Overrides) -> Options:
        return replace(self.options, **overrides) if overrides else self.options

    def _parse_spans(self, spans: Iterable[Span], options: Options) -> Iterator[Sentence]:
        return self._each(partial(self.parse_batch, options=options), spans)

    def _tokens(self, spans: Iterable[Span], selection: Selection) -> Iterator[list[Morpheme]]:
        return self._each(partial(self.pipeline.tokens, selection=selection), spans)

    def _each(self, work: Callable[[list[Span]], list[T]], spans: Iterable[Span]) -> Iterator[T]:
        """A result for each span. The first batch is done on this thread, so that a short text starts no other."""
        batches = batches_of(spans)
        for first in islice(batches, 1):
            yield from handed_over(work(first))
        for second in batches:
            for results in in_order(work, chain([second], batches), self.threads):
                yield from handed_over(results)


_PICKLED: WeakValueDictionary[str, Parser] = WeakValueDictionary()
"""So that a copy in this process, or in a fork of it, loads nothing."""


def _unpickled(recipe: str) -> Parser:
    return _PICKLED.get(recipe) or _loaded(recipe)


@lru_cache(maxsize=4)
def _loaded(recipe: str) -> Parser:
    setup, options, _ = json.loads(recipe)
    return Parser(Setup(**setup), Options(**options))


def _checked(text: object, name: str = "the text") -> str:
    if not isinstance(text, str):
        what = repr(text) if text is None or isinstance(text, float) else f"of type {type(text).__name__}"
        raise TypeError(f"{name} is {what}, but must be a str")
    return text


def _several(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str):
        raise TypeError("this takes an iterable of texts: use parse or tokenize for one")
    return texts


def _by_text(
    texts: Iterable[str], split: Callable[[str], Iterable[Span]], work: Callable[[Iterator[Span]], Iterator[T]]
) -> Iterator[tuple[str, tuple[T, ...]]]:
    """Each text with the results for its spans. `work` sees the spans of all texts as one sequence."""
    waiting: deque[tuple[str, int]] = deque()
    failure: list[Exception] = []

    def spans() -> Iterator[Span]:
        try:
            for number, text in enumerate(texts):
                found = list(split(text if type(text) is str else _checked(text, f"texts[{number}]")))
                waiting.append((text, len(found)))
                yield from found or [Span("")]  # a blank text still takes its turn
        except Exception as error:  # raised once the texts before it have been returned
            failure.append(error)

    results = work(spans())
    for first in results:
        text, count = waiting.popleft()
        yield text, (first, *islice(results, count - 1)) if count else ()
    if failure:
        raise failure[0]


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
