"""Requests from the caller's inputs, and the library's results from replies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from yeonri.columns import Columns, Span
from yeonri.document import Document, Sentence, sentences_of
from yeonri.layers import COLUMNS, LABEL_TABLES
from yeonri.options import Options, Overrides
from yeonri.v1 import parser_pb2 as pb

Item = str | Span
"""A document, or a sentence."""

_SURROGATE = re.compile("[\ud800-\udfff]")


def kind_of(item: Item) -> str:
    """The field of a request that carries this item."""
    return "documents" if isinstance(item, str) else "sentences" if item.words is None else "words"


def size_of(item: Item) -> int:
    """About how many characters an item takes on the wire. Four times this is at least its bytes."""
    return len(item) + 8 if isinstance(item, str) else len(item.text) + len(item.words or ()) + 8


def checked(overrides: Overrides) -> Overrides:
    """Raise what the library would for options that no gateway could accept."""
    Options(**overrides)
    return overrides


@dataclass(slots=True, eq=False)
class Message:
    """Items of one kind that travel together."""

    kind: str
    items: list[Any] = field(default_factory=list)
    size: int = 0
    outcome: pb.ParseResponse | Exception | None = None
    failing_since: float | None = None

    def request(self, overrides: Overrides) -> pb.ParseRequest:
        try:
            return self._request(self.items, overrides)
        except UnicodeEncodeError:
            return self._request([_without_surrogates(item) for item in self.items], overrides)

    def _request(self, items: Sequence[Any], overrides: Overrides) -> pb.ParseRequest:
        if self.kind == "documents":
            return pb.ParseRequest(documents=items, **overrides)
        if self.kind == "sentences":
            return pb.ParseRequest(sentences=[span.text for span in items], **overrides)
        return pb.ParseRequest(words=[_words(span) for span in items], **overrides)

    def refusal(self, reason: str, overrides: Overrides) -> pb.ParseResponse:
        """A reply for a message of one item that cannot be sent: one refused sentence that spans it."""
        (item,) = self.items
        return pb.ParseResponse(
            scheme=overrides.get("scheme"),
            errors={0: reason},
            sentence_items=[0],
            sentence_starts=[0],
            sentence_ends=[len(item if isinstance(item, str) else item.text)],
            word_counts=[0],
        )

    def results(self) -> list[Any]:
        """A `Document` or a `Sentence` for each item."""
        reply = self.outcome
        if isinstance(reply, Exception):
            raise reply
        assert reply is not None
        columns = Columns(
            reply.scheme,
            dict(reply.errors),
            **{name: getattr(reply, name)[:] for name in (*LABEL_TABLES, *COLUMNS)},
        )
        if self.kind != "documents":
            return sentences_of(self.items, columns)
        groups: list[list[Sentence]] = [[] for _ in self.items]
        places = zip(reply.sentence_items, reply.sentence_starts, reply.sentence_ends, strict=True)
        for row, (item, start, end) in enumerate(places):
            groups[item].append(Sentence(self.items[item][start:end], start, columns, row))
        return [Document(text, tuple(group)) for text, group in zip(self.items, groups, strict=True)]


def _words(span: Span) -> pb.Words:
    """Each form takes along the white space after it, so the gateway spells this very text and offsets hold."""
    cuts = [0, *(start for start, _ in span.words[1:]), len(span.text)] if span.words else []
    forms = [span.text[start:end] for start, end in pairwise(cuts)]
    return pb.Words(forms=forms, space_after=[False] * len(forms))


def _without_surrogates(item: Item) -> Item:
    """UTF-8 cannot carry a lone surrogate. The parser ignores them, so another invisible character stands in."""
    if isinstance(item, str):
        return _SURROGATE.sub("\u2060", item)
    return item._replace(text=_SURROGATE.sub("\u2060", item.text))
