"""What every reader of labelled text checks, and how it reports a fault."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from yeonri.errors import InputError
from yeonri.formats.compression import decompressed
from yeonri.formats.names import kind_of
from yeonri.morphology.tags import SEJONG_TAGS

EntitySpan = tuple[int, int, str]


class Broken(InputError):
    """Something wrong on a line of the file being read. Whoever knows the file puts its name before the message."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """A corpus as text, unpacked if its name says so. A fault while reading it names the file and line."""
    try:
        with path.open("rb") as file, decompressed(file, compression := kind_of(path.name).compression) as unpacked:
            yield io.TextIOWrapper(io.BufferedReader(unpacked) if compression else file, encoding="utf-8-sig")
    except Broken as error:
        raise InputError(f"{path}:{error}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 ({error.reason}): save it as UTF-8") from None
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def check_tree(heads: Sequence[object], relations: Sequence[object], broken: Callable[[int, str], Broken]) -> None:
    """Raise unless the heads make one tree. `broken` makes the error for a word, given its id."""
    parents = [0]
    for word, (head, relation) in enumerate(zip(heads, relations, strict=True), 1):
        if type(head) is not int or not 0 <= head <= len(heads):
            whole = "whole " * isinstance(head, float)
            raise broken(word, f"the head {str(head)[:40]!r} is not a {whole}number from 0 to {len(heads)}")
        if not relation or relation == "_":
            raise broken(word, "the word has no relation")
        parents.append(head)
    if heads.count(0) > 1:
        first = parents.index(0, 1)
        raise broken(parents.index(0, first + 1), f"the sentence has a second root: word {first} has the head 0 too")
    first_visitor = [-1] + [0] * len(heads)
    for word in range(1, len(parents)):
        at = word
        while not first_visitor[at]:
            first_visitor[at], at = word, parents[at]
        if first_visitor[at] == word:
            cycle = [at, parents[at]]
            while cycle[-1] != at:
                cycle.append(parents[cycle[-1]])
            raise broken(at, f"the word is its own ancestor: its heads go {' → '.join(map(str, cycle))}")


def misspelt(tag: str) -> str | None:
    """The complaint about a tag such as `nng`, which phrases would pass over in silence. Other tag sets get none."""
    if tag in SEJONG_TAGS:
        return None
    meant = re.sub(r"\W", "", unicodedata.normalize("NFKC", tag)).upper()
    return f"the tag {tag[:40]!r} must be written {meant}" if meant in SEJONG_TAGS else None


def check_entities(entities: Iterable[EntitySpan], first: int, stop: int, line: int) -> None:
    """Raise unless the entities, in order, lie apart and between these offsets."""
    for start, end, _ in entities:
        if not first <= start < end <= stop:
            raise Broken(line, f"the entity from {start} to {end} overlaps another or lies outside the text")
        first = end
