"""What fine-tuning shows beside the user's labels, so that the model keeps the rest of what it knows."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from random import Random

from yeonri.columns import Span
from yeonri.formats.corpora import Example
from yeonri.model import Model
from yeonri.options import Options
from yeonri.parser import Parser, Setup

GENERAL_TEXT = Path(__file__).parent / "general" / "sentences.txt"
HELD_OUT = 500
"""Its first sentences are never rehearsed, and show what was forgotten."""


def _without(mentions: Sequence[str], rows: slice) -> list[str]:
    """A mention counts where it starts a word. One of a single syllable would be everywhere, and does not count."""
    mentioned = re.compile(rf"\b(?:{'|'.join(re.escape(text) for text in mentions if len(text) > 1) or '(?!)'})")
    return [text for text in GENERAL_TEXT.read_text(encoding="utf-8").splitlines()[rows] if not mentioned.search(text)]


def rehearsable(mentions: Sequence[str]) -> list[str]:
    return _without(mentions, slice(HELD_OUT, None))


def held_out_sentences(mentions: Sequence[str]) -> list[Example]:
    return [Example(0, "", Span(text)) for text in _without(mentions, slice(HELD_OUT))]


def general_sentences(seed: int, count: int, mentions: Sequence[str]) -> list[Example]:
    return [Example(0, "", Span(text)) for text in Random(seed).sample(rehearsable(mentions), count)]


def completed(
    base: Model,
    examples: Iterable[Example],
    scheme: str,
    *,
    trees: bool,
    types: Collection[str],
    marked_only: bool = False,
) -> Iterator[Example]:
    """The examples with the base model's trees, and with its entities of `types` where they overlap no marked one.

    If a user marked only 민법 as LAW in 2020년에 민법이 바뀌었다, this adds 2020년 as DT.
    """
    known = scheme in (old.name for old in base.manifest.schemes)
    options = Options(
        scheme if known else None, "graph", trees=trees, entities=bool(types), morphemes=False, spacing="keep"
    )
    examples, copies = tee(examples)
    parsed = Parser(Setup(base.folder, threads=1), options).parse_spans(Span(copy.span.text) for copy in copies)
    for example, sentence in zip(examples, parsed, strict=True):
        if trees:
            words = sentence.words
            example = example._replace(
                span=Span(example.span.text, 0, [(word.start, word.end) for word in words] or None),
                heads=[word.head or 0 for word in words],
                relations=[word.deprel or "" for word in words],
                upos=[word.upos for word in words if word.upos],
            )
        if types and not (marked_only and example.entities is None):
            marked = example.entities or ()
            found = [
                (entity.start, entity.end, entity.label)
                for entity in sentence.entities
                if entity.label in types and all(end <= entity.start or entity.end <= start for start, end, _ in marked)
            ]
            example = example._replace(entities=sorted([*marked, *found]))
        if sentence.error is None:
            yield example
