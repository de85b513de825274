"""Kiwi's analyses of plain text, kept in shards so that an interrupted run goes on where it stopped."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from yeonri.columns import Span
from yeonri.formats.corpora import opened
from yeonri.model.ragged import Array
from yeonri.morphology.kiwi import plain_kiwi
from yeonri.segmentation.words import tokenize
from yeonri.text.normalise import is_normal, normalise

SHARD = 20_000
LONGEST = 250
"""Longer lines are left out: they are paragraphs, or not prose."""


class Analysed(NamedTuple):
    """Sentences end to end, with their morphemes as `Morphemes` has them."""

    codes: Array
    char_offsets: Array
    closed: Array
    """For each sentence, whether its full stop was added. Kiwi tells a final ending best when one follows it."""
    forms: Array
    """Code points, with a line feed after each form."""
    tags: Array
    starts: Array
    ends: Array

    @classmethod
    def open(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


def label(texts: Sequence[Path], folder: Path) -> Iterator[Path]:
    """The shards of all files, in turn, analysing those that `folder` lacks. A line is a sentence."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, chunks in enumerate(zip_longest(*map(_chunks, texts))):
        for file, lines in enumerate(chunks):
            path = folder / f"{file}-{number}.npz"
            if lines and not path.exists():
                with path.with_suffix(".part").open("wb") as draft:
                    np.savez(draft, **analysed(lines)._asdict())
                path.with_suffix(".part").replace(path)
            if lines:
                yield path


def _chunks(path: Path) -> Iterator[list[str]]:
    with opened(path) as file:
        lines = (text if is_normal(text := line.strip()) else normalise(text).text for line in file)
        wanted = (line for line in lines if 0 < len(line) <= LONGEST)
        while chunk := list(islice(wanted, SHARD)):
            yield chunk


def analysed(lines: Sequence[str]) -> Analysed:
    closed = ["가" <= line[-1] <= "힣" for line in lines]
    spans = [Span(line + "." * stop) for line, stop in zip(lines, closed, strict=True)]
    tokenized = tokenize(spans, split_punctuation=False)
    forms, tags, starts, ends = plain_kiwi().analyse(tokenized)
    spellings = np.frombuffer(forms.text.encode("utf-32-le"), np.int32)
    places = starts.astype(np.int32), ends.astype(np.int32)
    return Analysed(tokenized.codes, tokenized.char_offsets, np.array(closed), spellings, tags.numbers, *places)
