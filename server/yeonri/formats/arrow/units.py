"""Sentences' results as Arrow columns, gathered from `Columns.arrays` with no Python object for each word."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yeonri.columns import Columns, Labels, Strings
from yeonri.document import Sentence
from yeonri.formats.arrow.runs import offsets_of, owners, ranges, substrings
from yeonri.layers import COLUMNS, Column, Unit
from yeonri.model.ragged import Array
from yeonri.v1.parser_pb2 import ParseResponse

Fields = dict[str, pa.Array]
PARENT: dict[Unit, Unit] = {"word": "sentence", "entity": "sentence", "morpheme": "word"}
SPELLING: dict[Unit, str] = {"word": "form", "entity": "text"}
"""The field for the stretch of text that a unit covers. A morpheme's form is not one, and has a column."""


def arrow_type(column: Column) -> pa.DataType:
    """It follows the column's type on the wire, so that it is known before there is any result."""
    if column.labels:
        return pa.string()
    wire = ParseResponse.DESCRIPTOR.fields_by_name[column.name]
    types = {
        wire.CPPTYPE_STRING: pa.string(),
        wire.CPPTYPE_BOOL: pa.bool_(),
        wire.CPPTYPE_DOUBLE: pa.float64(),
        wire.CPPTYPE_FLOAT: pa.float32(),
    }
    return types.get(wire.cpp_type, pa.int32())  # signed, because Spark has no others


class Share(NamedTuple):
    """The part of one parsed batch that belongs to some sentences."""

    columns: Columns
    places: dict[Unit, Array]
    """Which of the batch's sentences, words and so on are theirs."""
    counts: dict[Unit, Array]
    """How many of a unit each of its parents has."""

    @classmethod
    def of(cls, columns: Columns, rows: list[int]) -> "Share":
        places: dict[Unit, Array] = {"sentence": np.array(rows)}
        counts = {}
        for unit, parent in PARENT.items():
            parents, every = places[parent], np.asarray(columns.arrays.get(f"{unit}_counts", ()), np.int64)
            counts[unit] = every[parents] if len(every) else np.zeros_like(parents)
            places[unit] = ranges(offsets_of(every)[parents], counts[unit]) if len(every) else parents[:0]
        return cls(columns, places, counts)

    def values(self, column: Column, kind: pa.DataType) -> pa.Array:
        """Nulls, if the batch lacks the column."""
        places, values = self.places[column.unit], self.columns.arrays.get(column.name, ())
        if isinstance(values, Strings):
            values = pc.split_pattern(pa.array([values.text]), "\n").values if values.text else ()
        elif isinstance(values, Labels):
            values = _named(values.numbers, values.names)
        elif column.labels:
            values = _named(values, getattr(self.columns, column.labels))
        if not len(values):
            return pa.nulls(len(places), kind)
        if isinstance(values, np.ndarray):
            return pa.array(values[places], kind)
        return (values if isinstance(values, pa.Array) else pa.array(values, kind)).take(places)


def _named(numbers: Any, names: Sequence[str]) -> pa.Array:
    return pa.array(names, pa.string()).take(np.asarray(numbers, np.int64))


class Units:
    """The words, entities and morphemes of some sentences, which may come from several batches."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self._texts = [sentence.text for sentence in sentences]
        self._starts = np.array([sentence.start for sentence in sentences], np.int32)
        self._lengths = np.fromiter(map(len, self._texts), np.int32, len(sentences))
        groups = (list(group) for _, group in groupby(sentences, lambda sentence: id(sentence._columns)))
        self._shares = [Share.of(group[0]._columns, [sentence._row for sentence in group]) for group in groups]

    def lacks(self, unit: Unit) -> bool:
        """Whether sentences were parsed without the layer that finds this unit."""
        parsed = (share.columns for share in self._shares if share.counts["word"].any())
        return any(not len(columns.arrays.get(f"{unit}_counts", ())) for columns in parsed)

    def counts(self, unit: Unit) -> Array:
        """How many of the unit each of its parents has."""
        return np.concatenate([np.zeros(0, np.int64), *(share.counts[unit] for share in self._shares)])

    def sentence_of(self, unit: Unit) -> Array:
        parents = owners(self.counts(unit))
        return parents if PARENT[unit] == "sentence" else self.sentence_of(PARENT[unit])[parents]

    @cached_property
    def places(self) -> Fields:
        """Each sentence's text, and where it lies in its document."""
        ends = self._starts + self._lengths
        return {"text": pa.array(self._texts, pa.string()), "start": pa.array(self._starts), "end": pa.array(ends)}

    @cached_property
    def errors(self) -> pa.Array:
        if any(share.columns.errors for share in self._shares):
            return pa.array([sentence.error for sentence in self.sentences], pa.string())
        return pa.nulls(len(self.sentences), pa.string())

    def fields(self, unit: Unit) -> Fields:
        """All that the layers declare of a unit, by the names that users know. Offsets count within the document."""
        fields = {c.field: self._values(c) for c in COLUMNS.values() if c.unit == unit and c.field}
        if unit == "sentence":
            return fields
        sentence, starts, ends = self.sentence_of(unit), fields["start"].to_numpy(), fields["end"].to_numpy()
        if unit in SPELLING:
            before = offsets_of(self._lengths)[sentence]
            fields = {SPELLING[unit]: substrings("".join(self._texts), before + starts, before + ends), **fields}
        shift = self._starts[sentence]
        return fields | {"start": pa.array(starts + shift), "end": pa.array(ends + shift)}

    def _values(self, column: Column) -> pa.Array:
        kind = arrow_type(column)
        return pa.concat_arrays([pa.nulls(0, kind), *(share.values(column, kind) for share in self._shares)])
