"""Writing CSV and TSV that Korean Excel opens without garbling, and in which no text can become a formula."""

import codecs
from collections.abc import Iterable
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from yeonri.formats.tables.cells import plain

FORMULA = r"^([\t\r]|[\s\x{3000}]*[=+\-@＝＋－＠])"
NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"


def write(stream: IO[bytes], delimiter: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    options = csv.WriteOptions(include_header=False, delimiter=delimiter)
    stream.write(codecs.BOM_UTF8)  # without it, Excel assumes the system's code page
    header = [pa.array([name]) for name in schema.names]
    for columns in chain([header], (batch.columns for batch in batches)):
        buffer = pa.BufferOutputStream()
        csv.write_csv(pa.record_batch([_defused(plain(values)) for values in columns], schema.names), buffer, options)
        stream.write(buffer.getvalue())


def _defused(values: pa.Array) -> pa.Array:
    """A text that a spreadsheet would compute gets an apostrophe in front."""
    if values.type != pa.string():
        return values
    risky = pc.match_substring_regex(values, FORMULA)
    if not risky.true_count:
        return values
    risky = pc.and_not(risky, pc.match_substring_regex(values, NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", values, ""), values)
