"""Reading CSV and TSV as Excel saves them. Every cell stays the text that it is.

Python's `csv` does the parsing, because Arrow's reader can neither keep a short row nor go on after a stray quote.
"""

import codecs
import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, NamedTuple

import pyarrow as pa

from yeonri.errors import InputError
from yeonri.formats.arrow import find_column
from yeonri.formats.tables import OnProblem, OpenTable, grid

CELL_CHARACTERS = 1 << 26
"""The most in a cell, which is also the most that a quote without an end can make us hold."""


class Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""


@contextmanager
def read(stream: IO[bytes], delimiter: str, column: str, encoding: str, on_problem: OnProblem) -> Iterator[OpenTable]:
    """`delimiter` is tried first. The one that shows the column in a header is used."""
    csv.field_size_limit(max(csv.field_size_limit(), CELL_CHARACTERS))  # Python has one limit for all readers
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = io.TextIOWrapper(stream, codec, newline="")
    try:
        lines = _lines(text, encoding)
        first_lines = list(islice(lines, grid.HEAD_ROWS))
        delimiter, head, place = _layout(first_lines, delimiter, column)
        # Excel pads every row to the widest, so a column may have cells and no name.
        width = min(len(head[place]), max(map(grid.extent, head[place:])))
        schema = pa.schema((name, pa.string()) for name in grid.column_names(head[place], width))
        find_column([name.strip() for name in head[place]], column)
        spaced = width > 1 and all(name.startswith(" ") for name in head[place][1:width])  # id, text, stars
        records = islice(_records(chain(first_lines, lines), delimiter, spaced), place + 1, None)
        rows = _rows(records, width, delimiter, on_problem)
        yield OpenTable(
            schema, (pa.record_batch(list(zip(*part, strict=True)), schema) for part in grid.gathered(rows))
        )
    finally:
        if not stream.closed:
            text.detach()


def _lines(text: IO[str], encoding: str) -> Iterator[str]:
    count = 0
    try:
        for line in text:
            yield line
            count += 1
    except UnicodeError:
        where = f"line {count + 1:,} and those after it were not read: " if count else ""
        advice = "utf-8" if codecs.lookup(encoding).name == "cp949" else "cp949"
        raise InputError(
            f"{where}the file is not {encoding}: name its encoding, such as --encoding {advice} or --encoding utf-16"
        ) from None


def _layout(lines: list[str], preferred: str, column: str) -> tuple[str, list[list[str]], int]:
    """The delimiter, the first rows, and which of them is the header."""
    heads = {each: [record.cells for record in _records(lines, each)] for each in (preferred, ",", ";", "\t", "|")}
    found = [(each, head, at) for each, head in heads.items() if (at := grid.find_header(head, column)) is not None]
    if found:
        return max(found, key=lambda layout: len(layout[1][layout[2]]))
    if any("\0" in line for line in lines):
        raise InputError("the file holds zero bytes: if it is text, name its encoding, such as --encoding utf-16-le")
    raise grid.no_header([max(heads.values(), key=grid.usual_extent)], column)


def _records(lines: Iterable[str], delimiter: str, spaced: bool = False) -> Iterator[Record]:
    """A quote that is out of place costs only its line: the lines that it swallowed are read again."""
    lines, number = iter(lines), 1
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True):
                yield Record(number, cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            if delimiter == "\t":  # most programs but Excel write TSV without quoting
                yield Record(number, taken[0].rstrip("\r\n").split(delimiter))
            else:
                yield Record(number, [], 'a cell begins with a quote but does not end with one: write " as "" in it')
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def _rows(records: Iterable[Record], width: int, delimiter: str, on_problem: OnProblem) -> Iterator[list[str]]:
    for line, cells, fault in records:
        length = grid.extent(cells)
        if fault:
            on_problem(f"line {line}: {fault}")
        elif length > width == 1:  # with one column, a comma is part of the text
            yield [delimiter.join(cells)]
        elif length > width:
            advice = f"name every column, and put quotes around a cell that holds {delimiter!r}"
            on_problem(f"line {line}: {length} cells, but the header has {width}: {advice}")
        elif length:
            yield cells if len(cells) == width else [*cells, *[""] * width][:width]
