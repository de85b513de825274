"""Predicates and noun phrases as columns, one for each field of their class."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, get_type_hints

import pyarrow as pa

from yeonri.document import Phrase, Word

SEPARATOR = " | "
"""Between the items of a list that is written as one text."""


def columns_of(kind: type, items: Sequence[Any]) -> dict[str, pa.Array]:
    """Phrases become their text, and a word its form, with its number beside it: `head` and `head_id`."""
    columns, hints = {}, get_type_hints(kind)
    for name in (field.name for field in fields(kind)):
        hint, values = hints[name], [getattr(item, name) for item in items]
        if hint is Word:
            columns[name] = pa.array([word.form for word in values], pa.string())
            columns[f"{name}_id"] = pa.array([word.id for word in values], pa.int32())
        elif hint == tuple[Phrase, ...]:
            texts = [SEPARATOR.join([phrase.text for phrase in phrases]) if phrases else None for phrases in values]
            columns[name] = pa.array(texts, pa.string())
        elif hint in (bool, int):
            columns[name] = pa.array(values, pa.bool_() if hint is bool else pa.int32())
        elif hint != tuple[Word, ...]:  # `text` spells those
            columns[name] = pa.array([None if value is None else str(value) for value in values], pa.string())
    return columns
