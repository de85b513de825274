"""Rows of cells as people lay them out in a spreadsheet: perhaps a title, then a header, with empty rows anywhere."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from statistics import median_high
from typing import Any

from yeonri.errors import InputError
from yeonri.formats.arrow import name_key, no_column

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

    A title is set apart by an empty row, is narrower than the header, or has gaps, as the names of groups of
    columns do. A cell of data that happens to read `text` has the real header above it, which is none of these.
    """
    key, found, title_extent = name_key(column), [], 0
    for place, row in enumerate(head):
        filled = [cell for cell in row if not is_empty(cell)]
        if key in map(name_key, filled) and extent(row) > title_extent:
            found.append(place)
        if not filled:
            title_extent = 0
        elif len(filled) > 1 and not any(map(is_empty, row[extent(row) - len(filled) : extent(row)])):
            title_extent = max(title_extent, extent(row))
    usual = usual_extent(head)  # a title may itself read like the column's name
    return next((place for place in found if extent(head[place]) >= usual), found[0] if found else None)


def no_header(heads: Iterable[Sequence[Row]], column: str) -> InputError:
    """What to say when no sheet has a header with the column."""
    names, advice = [], ""
    for head in heads:
        filled = [[str(cell) for cell in row if not is_empty(cell)] for row in head]
        usual = median_high([len(row) for row in filled if row] or [0])
        names += next((row for row in filled if len(row) >= usual), [])
        for number, row in enumerate(filled, 1):
            if not advice and name_key(column) in map(name_key, row):
                advice = f" (if row {number} is the header, remove the rows above it)"
    if not names:
        return InputError("the file is empty: it has no header")
    return InputError(no_column(list(dict.fromkeys(names)), column) + advice)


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
