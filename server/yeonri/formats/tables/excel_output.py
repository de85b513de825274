"""Writing .xlsx, in which text is always a string and never a formula, link or number."""

import math
from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from pyarrow import types

from yeonri.errors import InputError
from yeonri.formats.tables.cells import plain

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_576, 16_384, 32_767
"""Excel's limits. Its rows include the header, and it measures a cell in UTF-16 units."""
EXACT_DIGITS = 15
"""Excel rounds longer numbers, so those are written as text."""
FIRST_YEAR = 1900
INSTEAD = "write .csv or .parquet instead"

WriteCell = Callable[[int, int, Any], object]


def write(stream: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Cells are slow to write, so the batches wait in a temporary file until all are known to fit."""
    if len(schema) > MAX_COLUMNS:
        raise InputError(f"an Excel sheet holds at most {MAX_COLUMNS:,} columns: {INSTEAD}")
    flat = pa.schema((field.name, plain(pa.nulls(0, field.type)).type) for field in schema)
    with TemporaryFile() as spool, TemporaryDirectory() as folder:
        with pa.ipc.new_stream(spool, flat) as waiting:
            for batch in _fitting(batches, flat):
                waiting.write_batch(batch)
        spool.seek(0)
        with xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            _Sheet(book).fill(flat, pa.ipc.open_stream(spool))


def _fitting(batches: Iterable[pa.RecordBatch], flat: pa.Schema) -> Iterator[pa.RecordBatch]:
    rows = 1
    for batch in batches:
        if rows + len(batch) > MAX_ROWS:
            raise InputError(f"the result has more than the {MAX_ROWS:,} rows that an Excel sheet holds: {INSTEAD}")
        columns = [plain(values) for values in batch.columns]
        for name, values in zip(flat.names, columns, strict=True):
            if values.type == pa.string() and (place := _first_too_long(values)) >= 0:
                raise InputError(
                    f"row {rows + place + 1:,} of the result has more in {name!r} than the {MAX_CELL:,} characters "
                    f"that an Excel cell holds: {INSTEAD}"
                )
        rows += len(batch)
        yield pa.record_batch(columns, flat)


def _first_too_long(texts: pa.Array) -> int:
    if (pc.max(pc.binary_length(texts)).as_py() or 0) <= MAX_CELL:
        return -1
    units = pc.add(pc.utf8_length(texts), pc.count_substring_regex(texts, r"[\x{10000}-\x{10ffff}]"))
    return pc.index(pc.greater(units, MAX_CELL), True).as_py()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._sheet = book.add_worksheet()
        self._whole = book.add_format({"num_format": "0"})

    def fill(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_row(0, None, self._book.add_format({"bold": True}))
        for place, field in enumerate(schema):
            self._sheet.set_column(
                place, place, 20 if field.type == pa.string() or types.is_temporal(field.type) else 12
            )
            self._text(0, place, field.name)
        writers, row = [self._writer(field.type) for field in schema], 0
        for batch in batches:
            for cells in zip(*map(_cells, batch.columns), strict=True):
                row += 1
                for place, cell in enumerate(cells):
                    if cell is not None:
                        writers[place](row, place, cell)
        self._sheet.autofilter(0, 0, row, len(schema) - 1)

    def _writer(self, kind: pa.DataType) -> WriteCell:
        if kind == pa.string() or _has_zone(kind):
            return self._text
        if types.is_boolean(kind):
            return self._sheet.write_boolean
        if not types.is_temporal(kind):
            return self._number
        parts = ["yyyy-mm-dd"] * (not types.is_time(kind)) + ["hh:mm:ss"] * (not types.is_date(kind))
        style = self._book.add_format({"num_format": " ".join(parts)})
        return lambda row, place, moment: (
            self._text(row, place, str(moment))
            if getattr(moment, "year", FIRST_YEAR) < FIRST_YEAR
            else self._sheet.write_datetime(row, place, moment, style)
        )

    def _text(self, row: int, place: int, text: str) -> None:
        if text.startswith("<r>"):  # some releases of XlsxWriter would take it for their own XML
            self._sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:])
        elif text:
            self._sheet.write_string(row, place, text)

    def _number(self, row: int, place: int, number: Any) -> None:
        if isinstance(number, float):
            if math.isfinite(number):
                self._sheet.write_number(row, place, number)
            elif not math.isnan(number):
                self._text(row, place, str(number))
        elif len(str(number).lstrip("-").replace(".", "")) > EXACT_DIGITS:
            self._text(row, place, str(number))
        else:  # left to itself, Excel shows twelve digits as 1.2E+11
            self._sheet.write_number(row, place, number, self._whole if isinstance(number, int) else None)


def _has_zone(kind: pa.DataType) -> bool:
    """Excel has no time zones, so such times are written as text."""
    return types.is_timestamp(kind) and kind.tz is not None


def _cells(values: pa.Array) -> list[Any]:
    if _has_zone(values.type):
        values = values.cast(pa.string())
    elif types.is_timestamp(values.type):  # Python has no nanoseconds
        values = values.cast(pa.timestamp("us"), safe=False)
    return values.to_pylist()
