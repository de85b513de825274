"""Unlabelled text, and ways to go through many sentences."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from yeonri.formats.corpora import opened
from yeonri.segmentation.sentences import Splitter
from yeonri.text.normalise import normalise

T = TypeVar("T")


def counted(sentences: Iterable[T], activity: str) -> Iterator[T]:
    """The same sentences, with a running count on a terminal if they take a while."""
    return iter(tqdm(sentences, activity, unit=" sentences", unit_scale=True, delay=1, disable=None))


def read_text(path: Path) -> Iterator[tuple[int, str]]:
    """Each normalised sentence with its document's number. A line is a paragraph, and a blank one ends a document."""
    splitter, document = Splitter(), 0
    with opened(path) as file:
        for line in file:
            document += line.isspace()
            yield from ((document, normalise(span.text).text) for span in splitter.split(line, "auto"))


class Sample:
    """Up to `size` texts, drawn evenly and reproducibly from all that are added."""

    def __init__(self, size: int) -> None:
        self.texts: list[str] = []
        self._size, self._seen, self._chance = size, 0, random.Random(0)

    def add(self, text: str) -> None:
        self._seen += 1
        if len(self.texts) < self._size:
            self.texts.append(text)
        elif self._size and (place := self._chance.randrange(self._seen)) < self._size:
            self.texts[place] = text


def sample_text(paths: Iterable[Path], size: int) -> list[str]:
    sample = Sample(size)
    for path in paths:
        for _, sentence in counted(read_text(path), f"reading {path.name}"):
            sample.add(sentence)
    return sample.texts
