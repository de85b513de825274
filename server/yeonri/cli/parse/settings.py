"""What a run was asked to do, in a form that can be sent to another process, and the parser that does it."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import yeonri
from yeonri.columns import Span
from yeonri.document import Sentence
from yeonri.formats.arrow import Rows
from yeonri.formats.names import Kind
from yeonri.options import AnalyserName, Options

if TYPE_CHECKING:
    from yeonri.segmentation.sentences import Splitter

SERVER_BATCHES = 8
"""In flight at once, to keep several workers busy."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    options: Options
    text_field: str = "text"
    encoding: str = "utf-8"
    threads: int | None = None
    model: str | None = None
    device: str | None = None
    analyser: AnalyserName = "kiwi"
    user_dictionary: Path | None = None
    server: str | None = None
    connection: dict[str, Any] = field(default_factory=dict, repr=False)
    """The client's keyword arguments."""


class Target(NamedTuple):
    """One output."""

    path: Path | None
    """None is standard output."""
    kind: Kind
    rows: Rows

    @property
    def by_sentence(self) -> bool:
        """Whether each sentence is written on its own, so that no record need be held whole."""
        return self.kind.format in ("tree", "svg", "conllu", "jsonl") and self.rows == "sentences"

    @property
    def resumable(self) -> bool:
        return bool(self.path) and self.by_sentence and self.kind in (Kind("jsonl"), Kind("conllu"))


class Engine(NamedTuple):
    parse: Callable[[list[Span]], list[Sentence]]
    splitter: "Splitter"
    threads: int


@contextmanager
def engine_for(settings: Settings) -> Iterator[Engine]:
    with ExitStack() as stack:
        engine = _remote(settings.server, settings, stack) if settings.server else _local(settings)
        gc.freeze()  # what has been loaded need not be searched for cycles again and again
        yield engine


def _local(settings: Settings) -> Engine:
    parser = yeonri.load(
        settings.model,
        **asdict(settings.options),
        analyser=settings.analyser,
        threads=settings.threads,
        device=settings.device or "cpu",
        user_dictionary=settings.user_dictionary,
    )
    return Engine(partial(parser.parse_batch, options=settings.options), parser.pipeline.splitter, parser.threads)


def _remote(server: str, settings: Settings, stack: ExitStack) -> Engine:
    """Sentences are found here, so that a file of any size streams and a run can be resumed."""
    from yeonri.segmentation.sentences import Splitter
    from yeonri_client import Client

    client, overrides = stack.enter_context(Client(server, **settings.connection)), asdict(settings.options)
    return Engine(
        lambda spans: list(client.parse_spans(spans, **overrides)), Splitter(), settings.threads or SERVER_BATCHES
    )
