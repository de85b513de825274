"""Predicates and noun phrases as columns, one for each field of their class."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple, get_type_hints

import numpy as np
import pyarrow as pa

from yeonri.document import Phrase, Sentence, Word
from yeonri.model.ragged import Array

SEPARATOR = " | "
"""Between the items of a list that is written as one text."""


class _Cell(NamedTuple):
    name: str
    kind: pa.DataType
    path: str
    """The attribute that holds it."""
    spell: Callable[[Any], str] | None = None
    """What makes text of a value that is not plain."""


def columns_of(sentences: Sequence[Sentence], attribute: str, kind: type) -> tuple[Array, dict[str, pa.Array]]:
    """How many items each sentence has in this attribute, and their columns."""
    cells = list(_cells(kind))
    read = attrgetter(*(cell.path for cell in cells))
    spelled = [(place, cell.spell) for place, cell in enumerate(cells) if cell.spell]
    counts, values = [], []
    for sentence in sentences:
        # A copy lets go of its words at once. Thousands of them kept alive would busy the garbage collector.
        items = getattr(Sentence(sentence.text, sentence.start, sentence._columns, sentence._row), attribute)
        counts.append(len(items))
        for item in items:
            row = list(read(item))
            for place, spell in spelled:
                row[place] = spell(row[place]) if row[place] else None
            values += row
    columns = {cell.name: pa.array(values[place :: len(cells)], cell.kind) for place, cell in enumerate(cells)}
    return np.array(counts, np.int64), columns


def _cells(kind: type) -> Iterator[_Cell]:
    """Phrases become their text, and a word its form, with its number beside it: `head` and `head_id`."""
    hints, plain = get_type_hints(kind), {bool: pa.bool_(), int: pa.int32(), str: pa.string()}
    for name in (field.name for field in fields(kind)):
        hint = hints[name]
        if hint in plain:
            yield _Cell(name, plain[hint], name)
        elif hint is Word:
            yield _Cell(name, pa.string(), f"{name}.form")
            yield _Cell(f"{name}_id", pa.int32(), f"{name}.id")
        elif hint == tuple[Phrase, ...]:
            yield _Cell(name, pa.string(), name, lambda phrases: SEPARATOR.join([phrase.text for phrase in phrases]))
        elif hint != tuple[Word, ...]:  # `text` spells those
            yield _Cell(name, pa.string(), name, str)
