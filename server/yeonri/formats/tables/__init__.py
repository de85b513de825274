"""CSV, TSV, Excel and Parquet files as record batches, in constant memory. This file needs no Arrow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from os import PathLike
from typing import IO, TYPE_CHECKING, Any

from yeonri.errors import InputError
from yeonri.formats.arrow import require
from yeonri.options import check_choice

if TYPE_CHECKING:
    import pyarrow as pa

File = str | PathLike[str] | IO[bytes]
OnProblem = Callable[[str], None]

DELIMITERS = {"csv": ",", "tsv": "\t"}
FLAT_FORMATS = (*DELIMITERS, "xlsx")
"""Those whose cells cannot nest."""
TABLE_FORMATS = (*FLAT_FORMATS, "parquet")


@dataclass(frozen=True)
class OpenTable:
    """A file's rows, which can be read once."""

    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    rows: int | None = None
    """How many, if the format says."""

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return self.batches


@contextmanager
def read_table(
    file: File, format: str, column: str, encoding: str = "utf-8", on_problem: OnProblem | None = None
) -> Iterator[OpenTable]:
    """Open a table that has this column, by which its header is found. A stream of Excel or Parquet must seek.

    `on_problem` is told of each part that is left out, such as a row with too many cells. By default that raises.
    """
    _check(format, excel_library="openpyxl")
    with _opened(file, "rb") as stream:
        if format == "parquet":
            from yeonri.formats.tables import parquet

            opened = parquet.read(stream, column)
        elif format == "xlsx":
            from yeonri.formats.tables import excel_input

            opened = excel_input.read(stream, column, on_problem or _refuse)
        else:
            from yeonri.formats.tables import csv_input

            opened = csv_input.read(stream, DELIMITERS[format], column, encoding, on_problem or _refuse)
        with opened as table:
            yield table


def write_table(file: File, format: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Write all the batches. A stream is left open."""
    _check(format, excel_library="xlsxwriter")
    with _opened(file, "wb") as stream:
        if format == "parquet":
            from yeonri.formats.tables import parquet

            parquet.write(stream, schema, batches)
        elif format == "xlsx":
            from yeonri.formats.tables import excel_output

            excel_output.write(stream, schema, batches)
        else:
            from yeonri.formats.tables import csv_output

            csv_output.write(stream, DELIMITERS[format], schema, batches)


def _check(format: str, excel_library: str) -> None:
    check_choice("format", format, TABLE_FORMATS)
    require("pyarrow", *[excel_library] * (format == "xlsx"))


def _opened(file: File, mode: str) -> AbstractContextManager[IO[Any]]:
    return open(file, mode) if isinstance(file, str | PathLike) else nullcontext(file)


def _refuse(problem: str) -> None:
    raise InputError(problem)
