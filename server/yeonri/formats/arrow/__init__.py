"""Results as Arrow tables. This file needs no Arrow, so that a command can name the kinds of row without it."""

from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from typing import Any, Literal, get_args

from yeonri.document import Document
from yeonri.errors import InputError, YeonriError

Rows = Literal["documents", "sentences", "words", "morphemes", "entities", "predicates", "noun_phrases"]
ROWS: tuple[Rows, ...] = get_args(Rows)
ParseMany = Callable[[Iterable[str]], Iterable[Document]]
"""The `parse_many` of a parser or a client, with any options bound."""

NAMES_LISTED = 30


def parse_table(parse_many: ParseMany, table: Any, column: str, rows: Rows = "documents") -> Any:
    """Parse the texts in one column of an Arrow, pandas or Polars table, or a dict of lists, into the same kind.

    A batch of `datasets.map` comes back as an Arrow table, from which `datasets` need not guess the types.
    """
    require("pyarrow")
    from yeonri.formats.arrow.frames import parse_frame

    return parse_frame(parse_many, table, column, rows)


def require(*modules: str) -> None:
    """Raise unless these parts of the `tables` extra are installed."""
    for module in modules:
        if find_spec(module) is None:
            raise YeonriError(f'tables need {module}: run pip install ".[tables]" in a clone of Yeonri')


def name_key(name: object) -> str:
    """What is left of a column's name without its letter case and the space around it."""
    return str(name).strip().casefold()


def find_column(names: Sequence[object], wanted: str) -> int:
    """The place of a column. If none has this very name, one that differs in case or outer space will do."""
    found = [place for place, name in enumerate(names) if name == wanted]
    found = found or [place for place, name in enumerate(names) if name_key(name) == name_key(wanted)]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {wanted!r}: rename all but the one that holds the text")
    if not found:
        raise InputError(no_column(names, wanted))
    return found[0]


def no_column(names: Sequence[object], wanted: str) -> str:
    listed = ", ".join(repr(str(name)[:40]) for name in names[:NAMES_LISTED]) or "none"
    more = f" and {len(names) - NAMES_LISTED:,} more" if len(names) > NAMES_LISTED else ""
    return f"no column {wanted!r}: the columns are {listed}{more}"
