"""The rows of a table as records, like those of JSON Lines."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from yeonri.formats.arrow import find_column
from yeonri.formats.arrow.stream import texts_of
from yeonri.formats.inputs import Source

AT_ONCE = 1024
"""Rows that are made into Python's objects."""


def records_of(batch: pa.RecordBatch, column: str, file: Source, first: int, *, as_fields: bool) -> Iterator[Source]:
    """Rows numbered from `first`. Their other columns stay in Arrow unless they are wanted `as_fields`."""
    place = find_column(batch.schema.names, column)
    for start in range(0, len(batch), AT_ONCE):
        part = batch[start : start + AT_ONCE]
        texts = enumerate(texts_of(part.column(place), column).to_pylist(), start)
        if not as_fields:
            yield from (Source(file.name, file.fields, first + row, text, row=(batch, row)) for row, text in texts)
            continue
        others = {name: _values(part.column(at)) for at, name in enumerate(part.schema.names) if at != place}
        for row, text in texts:
            fields = {name: values[row - start] for name, values in others.items()}
            yield Source(file.name, {**file.fields, "row": first + row, **fields}, first + row, text)


def _values(values: pa.Array) -> list[Any]:
    """Arrow spells times itself, since Python has no nanoseconds, and single floats, which Python would lengthen."""
    if pa.types.is_timestamp(values.type) or pa.types.is_time(values.type):
        return values.cast(pa.string()).to_pylist()
    if pa.types.is_float32(values.type):
        return values.cast(pa.string()).cast(pa.float64()).to_pylist()
    return values.to_pylist()
