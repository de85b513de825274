"""Results that were saved, and perhaps corrected by hand, as `Sentence`s again."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import orjson

from yeonri.columns import Columns
from yeonri.document import Sentence
from yeonri.errors import InputError
from yeonri.formats import conllu
from yeonri.formats.arrow import require
from yeonri.formats.checks import Broken, opened
from yeonri.formats.conllu.records import record_of
from yeonri.formats.jsonl import KEYS
from yeonri.formats.names import kind_of
from yeonri.formats.restoring import columns_of

FORMATS = ("conllu", "jsonl", "parquet")
PARQUET_ROWS = 256
_RESULT_COMMENTS = ("text", "entities", "rounds", "converged")


class SavedSentence(Sentence):
    """A `Sentence` that knows where it was read."""

    __slots__ = ("fields", "line", "path")

    def __init__(self, text: str, start: int, columns: Columns, path: Path, line: int, fields: dict[str, Any]) -> None:
        super().__init__(text, start, columns, 0)
        self.path = path
        self.line = line
        """Its first line, or its row in Parquet, counted from 1."""
        self.fields = fields
        """What was saved beside it: CoNLL-U's comments, or the other fields of its row."""

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedSentence, (self.text, self.start, self._columns, self.path, self.line, self.fields)


Waiting = Callable[[], list[SavedSentence]]
"""A block or row, whose faults come out when it is called and so cost nothing else."""


def read(
    path: str | PathLike[str], *, on_error: Callable[[InputError], object] | None = None
) -> Iterator[SavedSentence]:
    """The sentences of a CoNLL-U, JSON Lines or Parquet file, or of a folder of them, lazily and in order.

    A broken sentence or file raises `InputError`, which names the file and line. `on_error` is given that error
    instead, and reading goes on.
    """
    for file in _files(Path(path)):
        for sentence in _sentences(file):
            if isinstance(sentence, SavedSentence):
                yield sentence
            elif on_error:
                on_error(sentence)
            else:
                raise sentence


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    files = sorted(file for file in visible if file.is_file() and kind_of(file.name).format in FORMATS)
    if not files:
        raise InputError(f"{path} holds no CoNLL-U, JSON Lines or Parquet file")
    return files


def _sentences(path: Path) -> Iterator[SavedSentence | InputError]:
    try:
        if (named := kind_of(path.name).format) not in (*FORMATS, "text", "json", "tsv", None):
            raise InputError(f"{path} cannot be read back: save results as CoNLL-U, JSON Lines or Parquet")
        for waiting in _parquet(path) if named == "parquet" else _text(path):
            try:
                yield from waiting()
            except Broken as error:
                yield InputError(f"{path}:{error}")
    except InputError as error:
        yield error


def _text(path: Path) -> Iterator[Waiting]:
    """JSON Lines if its name says so or its first line opens an object, and otherwise CoNLL-U."""
    with opened(path) as file:
        head = []
        for line in file:
            head.append(line)
            if line.strip():
                break
        lines: Iterable[str] = chain(head, file)
        if kind_of(path.name).format in ("jsonl", "json") or "".join(head).lstrip().startswith("{"):
            yield from (partial(_from_json, path, at, line) for at, line in enumerate(lines, 1) if line.strip())
        else:
            yield from (partial(_from_block, path, block) for block in conllu.read_blocks(lines) if block.rows)


def _from_block(path: Path, block: conllu.Block) -> list[SavedSentence]:
    entry = conllu.read_entry(block)
    record = record_of(entry)
    fields = {name: value for name, value in entry.comments.items() if name not in _RESULT_COMMENTS}
    return [SavedSentence(record["text"], 0, columns_of(record, block.line), path, block.line, fields)]


def _from_json(path: Path, line: int, text: str) -> list[SavedSentence]:
    try:
        row = orjson.loads(text.lstrip("\ufeff"))
    except orjson.JSONDecodeError as error:
        raise Broken(line, f"not one JSON object on one line: {error.msg} at column {error.colno}") from None
    return _from_row(path, line, row)


def _parquet(path: Path) -> Iterator[Waiting]:
    require("pyarrow")
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, page_checksum_verification=True) as file:
            scheme = (file.schema_arrow.metadata or {}).get(b"yeonri.scheme", b"").decode()
            rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(PARQUET_ROWS))
            yield from (partial(_from_row, path, number, row, scheme) for number, row in enumerate(rows, 1))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _from_row(path: Path, line: int, row: Any, scheme: str | None = None) -> list[SavedSentence]:
    """A row is a sentence, or a document with its `sentences`. A blank text has none."""
    if not isinstance(row, dict) or not ("words" in row or "sentences" in row):
        raise Broken(line, 'expected "words" or "sentences": only results saved as sentences or documents can be read')
    nested = "sentences" in row and not {"words", "start", "end"} <= row.keys()  # either may be a column of the input
    records = (row["sentences"] or []) if nested else [row]
    if not isinstance(records, list) or set(map(type, records)) - {dict}:
        raise Broken(line, '"sentences" must be a list of objects')
    fields = {name: value for name, value in row.items() if (name != "sentences" if nested else name not in KEYS)}
    sentences = []
    for record in records:
        text, start = record.get("text") or "", record.get("start") or 0
        if type(text) is not str or type(start) is not int:
            raise Broken(line, 'a sentence\'s "text" must be a string, and its "start" a whole number')
        if text.strip() or record.get("words") or record.get("error"):
            columns = columns_of(record | {"text": text}, line, scheme)
            sentences.append(SavedSentence(text, start, columns, path, line, fields))
    return sentences
