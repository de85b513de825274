"""Record batches of texts to record batches of results, in constant memory."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yeonri.errors import InputError
from yeonri.formats.arrow import ROWS, ParseMany, Rows, find_column, name_key
from yeonri.formats.arrow.rows import rows_of
from yeonri.options import check_choice

TEXT_BYTES = 400_000
"""The text whose results are held, and turned into columns, at once."""
CARRIED_BYTES = 32 << 20
"""A row's other columns are repeated for each of its words, so results are cut wherever those reach this size."""


@dataclass(frozen=True)
class Shape:
    """The table that is asked for."""

    column: str
    """The one that holds the texts."""
    rows: Rows = "documents"
    flat: bool = False
    """Write lists as text, for formats that cannot nest."""
    numbered: bool = True
    """Have `row`, the input row's number from 1. It means nothing where an engine shares out the rows."""

    def __post_init__(self) -> None:
        check_choice("rows", self.rows, ROWS)

    @property
    def has_row(self) -> bool:
        return self.numbered and self.rows != "documents"

    def added(self) -> list[pa.Field]:
        """The columns that follow the input's."""
        return [pa.field("row", pa.int64())] * self.has_row + list(_result_fields(self.rows, self.flat))

    def carried(self, names: Sequence[str]) -> dict[int, str]:
        """The places of the input's columns that are kept, and their names in the result.

        Only rows of documents keep the text. A column that is named like one of ours, in any letter case, gets the
        prefix `input_`, as in JSON Lines.
        """
        text, ours = find_column(names, self.column), {field.name for field in self.added()}
        taken, kept = ours | set(map(name_key, names)), {}
        for place, name in enumerate(names):
            if place == text and self.rows != "documents":
                continue
            if name_key(name) in ours:
                while name_key(name := f"input_{name}") in taken:
                    pass
                taken.add(name_key(name))
            kept[place] = name
        return kept

    def schema(self, given: pa.Schema) -> pa.Schema:
        """The schema of the results of such batches."""
        kept = self.carried(given.names)
        whole = list(kept.values()) == given.names  # otherwise the metadata would describe the wrong columns
        carried = [given.field(place).with_name(name) for place, name in kept.items()]
        return pa.schema([*carried, *self.added()], given.metadata if whole else None)


@cache
def _result_fields(rows: Rows, flat: bool) -> tuple[pa.Field, ...]:
    return tuple(pa.field(name, values.type) for name, values in rows_of([], rows, flat=flat).fields.items())


def parse_batches(parse_many: ParseMany, batches: Iterable[pa.RecordBatch], shape: Shape) -> Iterator[pa.RecordBatch]:
    """Results of `shape.schema(batch.schema)`, in order. One call of `parse_many` reads ahead across the batches.

    If `batches` raises, the results before that come first.
    """
    waiting: deque[pa.RecordBatch] = deque()

    def texts() -> Iterator[str]:
        for batch in batches:
            for part, part_texts in _parts(batch, shape.column):
                waiting.append(part)
                yield from part_texts

    documents, rows_done, given = iter(parse_many(texts())), 0, None
    for first in documents:
        part = waiting.popleft()
        if part.schema != given:
            given, schema, kept = part.schema, shape.schema(part.schema), list(shape.carried(part.schema.names))
        parents, fields = rows_of([first, *islice(documents, len(part) - 1)], shape.rows, flat=shape.flat)
        added = [pa.array(parents + rows_done + 1)] * shape.has_row + list(fields.values())
        rows_done += len(part)
        if shape.rows == "documents":
            yield pa.RecordBatch.from_arrays([*part.columns, *added], schema=schema)
            continue
        carried = part.select(kept)
        step = max(CARRIED_BYTES * len(part) // (bytes_in(carried) + 1), 1)
        for start in range(0, len(parents), step):
            repeated = [_take(values, parents[start : start + step]) for values in carried.columns]
            yield pa.RecordBatch.from_arrays([*repeated, *(a[start : start + step] for a in added)], schema=schema)


def _parts(batch: pa.RecordBatch, column: str) -> Iterator[tuple[pa.RecordBatch, list[str]]]:
    """Slices of about `TEXT_BYTES`, none of them empty, with their texts."""
    texts = texts_of(batch.column(find_column(batch.schema.names, column)), column)
    sizes = pc.binary_length(texts).to_numpy() + 32  # a blank row costs something too
    cuts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // TEXT_BYTES, prepend=-1))
    for start, stop in pairwise([*cuts.tolist(), len(batch)]):
        yield batch[start:stop], texts[start:stop].to_pylist()


def texts_of(values: pa.Array, column: str) -> pa.Array:
    """A null is a blank text."""
    kind = values.type.value_type if pa.types.is_dictionary(values.type) else values.type
    texts = (pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())
    if values.null_count == len(values):  # whatever type was guessed for it
        values = pa.nulls(len(values))
    elif kind not in texts:
        raise InputError(f"the column {column!r} holds {kind}, not text")
    try:
        values = values.cast(pa.large_string()).fill_null("")
        values.validate(full=True)
    except pa.ArrowInvalid:
        raise InputError(f"the column {column!r} holds bytes that are not UTF-8") from None
    return values


def bytes_in(batch: pa.RecordBatch) -> int:
    return sum(_without_views(values).nbytes for values in batch.columns)


def _take(values: pa.Array, places: np.ndarray) -> pa.Array:
    return _without_views(values).take(places).cast(values.type)


def _without_views(values: pa.Array) -> pa.Array:
    """Arrow cannot take from views, and older releases cannot measure them."""
    return values.cast(pa.large_binary()) if values.type in (pa.string_view(), pa.binary_view()) else values
