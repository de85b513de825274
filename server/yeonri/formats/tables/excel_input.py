"""Reading .xlsx. Rows pass through a temporary file, since a column's type is known only after its last cell."""

import pickle
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as ZlibError

import openpyxl
import pyarrow as pa
from openpyxl.utils.escape import unescape

from yeonri.errors import InputError
from yeonri.formats.arrow import find_column
from yeonri.formats.tables import OnProblem, OpenTable, grid

TYPES = (
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({date}, pa.date32()),
    ({date, datetime}, pa.timestamp("ms")),
    ({time}, pa.time32("ms")),
)
"""A column has the first that fits all its cells, and is otherwise text."""
DAMAGE = (BadZipFile, ZlibError, ParseError, EOFError, LookupError, TypeError, ValueError)

_padded = re.compile(r"0[0\\\-]*0")
Sheet = tuple[str, grid.Row, Iterator[grid.Row]]
"""Its name, its header, and the rows below."""


@contextmanager
def read(stream: IO[bytes], column: str, on_problem: OnProblem) -> Iterator[OpenTable]:
    """Sheets with the same header are one table, which then begins with the column `sheet`."""
    kinds: defaultdict[int, set[type]] = defaultdict(set)
    with TemporaryFile() as spool:
        with _workbook(stream) as book:
            sheets = _sheets(book, column, on_problem)
            named, header = len(sheets) > 1, sheets[0][1]
            header = [*["sheet"] * named, *header]
            rows = ([*[name] * named, *row] for name, _, below in sheets for row in below if row)
            sizes = []
            for part in grid.gathered(rows):
                for row in part:
                    for place, cell in enumerate(row):
                        if cell is not None:
                            kinds[place].add(type(cell))
                pickle.dump(part, spool)
                sizes.append(len(part))
        used = sorted({*kinds, *(place for place, name in enumerate(header) if name is not None)})
        names = grid.column_names(header, used[-1] + 1)
        kinds[find_column(names, column)].add(str)
        schema = pa.schema((names[place], _type(kinds[place])) for place in used)
        spool.seek(0)
        yield OpenTable(schema, (_batch(pickle.load(spool), used, schema) for _ in sizes), sum(sizes))


@contextmanager
def _workbook(stream: IO[bytes]) -> Iterator[Any]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which we do not read
            yield openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except InputError:
        raise
    except (*DAMAGE, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError("not an .xlsx workbook, or one that is damaged or has a password: save it again") from error


def _sheets(book: Any, column: str, on_problem: OnProblem) -> list[Sheet]:
    found: list[Sheet] = []
    others = []
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs state a smaller range than they wrote
        rows = map(_values, sheet.iter_rows())
        head = list(islice(rows, grid.HEAD_ROWS))
        place = grid.find_header(head, column)
        if place is None:
            others.append(head)
        elif found and head[place] != found[0][1]:
            on_problem(f"the sheet {sheet.title!r} was not read: its columns differ from those of {found[0][0]!r}")
        else:
            find_column([str(cell).strip() for cell in head[place]], column)
            found.append((sheet.title, head[place], chain(head[place + 1 :], rows)))
    if not found:
        raise grid.no_header(others, column)
    return found


def _values(cells: grid.Row) -> grid.Row:
    values = [_value(cell) for cell in cells]
    return values[: grid.extent(values)]


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str) and "_x" in value:  # a carriage return is _x000D_, and an emoji may be two of those
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value
    if type(value) is int and abs(value) > 2**53:
        return str(value)
    if type(value) is int and value >= 0 and cell.has_style and _padded.fullmatch(cell.number_format):
        return _as_shown(value, cell.number_format.replace("\\", ""))
    return value


def _as_shown(number: int, pattern: str) -> str:
    """7 in the format 000 is 007, and 1012345678 in 000-0000-0000 is 010-1234-5678."""
    digits = list(str(number).zfill(pattern.count("0")))
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(pattern)]
    return "".join([*digits, *reversed(shown)])


def _type(kinds: set[type]) -> pa.DataType:
    return next((arrow for allowed, arrow in TYPES if kinds and kinds <= allowed), pa.string())


def _batch(rows: list[grid.Row], places: list[int], schema: pa.Schema) -> pa.RecordBatch:
    columns = []
    for place, field in zip(places, schema, strict=True):
        cells = [row[place] if place < len(row) else None for row in rows]
        if field.type == pa.string():
            cells = [None if cell is None else str(cell) for cell in cells]
        elif pa.types.is_timestamp(field.type):
            cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
        columns.append(pa.array(cells, field.type))
    return pa.record_batch(columns, schema)
