"""Rows of cells as people lay them out in a spreadsheet: perhaps a title, then a header, with empty rows anywhere."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from statistics import median_high
from typing import Any

from yeonri.formats.arrow import name_key

Row = Sequence[Any]

HEAD_ROWS = 100
"""The header must be among a file's first so many rows."""
BATCH_ROWS, BATCH_CHARACTERS = 2_000, 1_000_000


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    length = len(row)
    while length and is_empty(row[length - 1]):
        length -= 1
    return length


def usual_extent(head: Sequence[Row]) -> int:
    return median_high([length for row in head if (length := extent(row))] or [0])


def find_header(head: Sequence[Row], column: str) -> int | None:
    """The place of the row that names the column, and has only a title above it.

    A title is what an empty row sets apart, or is narrower than the header. A cell of data that happens to read
    `text` has the real header above it, which is neither.
    """
    key, found, title_extent = name_key(column), [], 0
    for place, row in enumerate(head):
        filled = [cell for cell in row if not is_empty(cell)]
        if key in map(name_key, filled) and extent(row) > title_extent:
            found.append(place)
        if len(filled) != 1:
            title_extent = max(title_extent, extent(row)) if filled else 0
    usual = usual_extent(head)  # a title may itself read like the column's name
    return next((place for place in found if extent(head[place]) >= usual), found[0] if found else None)


def likely_names(head: Sequence[Row]) -> list[str]:
    """What to list when no row names the column."""
    usual = usual_extent(head)
    return next(([str(cell) for cell in row if not is_empty(cell)] for row in head if extent(row) >= usual), [])


def column_names(header: Row, width: int) -> list[str]:
    """A name for each column: `column_3` if the third has none, and `note_2` for a second `note`."""
    names: dict[str, None] = {}
    for number, cell in enumerate([*header, *[None] * width][:width], 1):
        name = f"column_{number}" if is_empty(cell) else str(cell).strip()
        if name in names:
            name = next(other for n in count(2) if (other := f"{name}_{n}") not in names and other not in header)
        names[name] = None
    return list(names)


def gathered(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The rows of each batch. If `rows` raises, those before that come first."""
    batch: list[Row] = []
    size = 0
    try:
        for row in rows:
            batch.append(row)
            size += sum([len(cell) for cell in row if isinstance(cell, str)])
            if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
