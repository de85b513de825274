"""Input files as batches of sentences. What is wrong with one file or record is noted, and the rest are read."""

import errno
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from yeonri.cli.parse.files import InputFile
from yeonri.cli.parse.output import blamed_on
from yeonri.cli.parse.settings import Settings, Target
from yeonri.errors import InputError
from yeonri.formats.compression import decompressed
from yeonri.formats.inputs import Damage, Item, Read, Readers, Source, decoded
from yeonri.formats.names import PACKED, Kind, check_start
from yeonri.formats.tables import TABLE_FORMATS, read_table
from yeonri.options import BATCH_CHARACTERS
from yeonri.segmentation.sentences import Splitter

READ_SIZE = 64 << 10
FIRST_BATCH_CHARACTERS = 3_000
"""Batches double from this size, so the first results come quickly."""


@dataclass
class Batch:
    first: int = 1
    """The number of its first sentence in the whole run."""
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    bytes_read: int = 0
    """Since the batch before it, of the files as they are stored."""
    damaged: bool = False
    """Whether a file could not be read to its end."""
    refused: int = 0


class Reader:
    def __init__(self, settings: Settings, splitter: Splitter, target: Target) -> None:
        self._readers = Readers(
            splitter=splitter, split=settings.options.split, text_field=settings.text_field, encoding=settings.encoding
        )
        self._target = target
        self._unreported = 0
        """Bytes read since the last batch."""
        self._copies = ExitStack()

    def close(self) -> None:
        self._copies.close()

    def batches(self, files: list[InputFile]) -> Iterator[Batch]:
        """Every sentence of these files, in order. From a pipe, a batch ends wherever the next read might wait."""
        batch, size, budget = Batch(), 0, FIRST_BATCH_CHARACTERS
        self._unreported = 0
        for file in files:
            waits = file.is_pipe
            for event in self._events(file, named=len(files) > 1):
                if isinstance(event, Item):
                    batch.items.append(event)
                    size += len(event.span.text) + 8
                elif event is not None:
                    batch.problems.append(str(event))
                    batch.damaged |= isinstance(event, Damage)
                    size += 100
                if size > budget or (waits and event is None and size):
                    batch.bytes_read, self._unreported = self._unreported, 0
                    yield batch
                    batch, size, budget = Batch(batch.first + len(batch.items)), 0, min(2 * budget, BATCH_CHARACTERS)
        batch.bytes_read = self._unreported
        yield batch

    def rereadable(self, file: InputFile) -> InputFile:
        """The file, or a copy of a pipe whose columns must be known before its rows are read."""
        return self._copy(file) if file.is_pipe and file.kind.format not in ("text", "conllu") else file

    def fields(self, file: InputFile) -> Iterator[dict[str, Any]]:
        """Examples of what the records of a file carry, enough to show every type. Problems wait for `batches`."""
        if file.kind.format in ("text", "conllu"):
            yield {"line": 1} if file.kind.format == "text" else {"comments": [""]}
            return
        with suppress(InputError, OSError, UnicodeError), self._pieces(file) as pieces:
            yield from (r.fields for r in self._records(file, pieces, Source("", {})) if isinstance(r, Source))

    def schema(self, file: InputFile) -> Any:
        """A table's, or None if it has a problem, which waits for `batches`."""
        with suppress(InputError, OSError), self._table(file, lambda problem: None) as (table, _):
            return table.schema
        return None

    def _events(self, file: InputFile, *, named: bool) -> Iterator[Item | str | Damage | None]:
        source = Source(file.name, {"file": file.name} if named else {})
        yield None
        try:
            yield from self._rows(file, source) if file.kind.format in TABLE_FORMATS else self._text(file, source)
        except Damage as error:
            yield error
        except InputError as error:
            yield Damage(f"{file.name}: {error}" + "; choose one with --text-field" * ("no column" in str(error)))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):  # no fault of a file that is being read
                raise
            yield Damage(f"{file.name}: {error.strerror or error}")
        except UnicodeError as error:  # a codec that refuses the file as a whole
            yield Damage(f"{file.name}: {error}; name the right encoding with --encoding")
        yield None

    def _text(self, file: InputFile, source: Source) -> Read:
        readers = self._readers
        with self._pieces(file) as pieces:
            if file.kind.format == "conllu":
                yield from readers.conllu(pieces, source)
            elif file.kind.format == "text":
                yield from (readers.text if self._target.by_sentence else readers.lines)(pieces, source)
            else:
                for event in self._records(file, pieces, source):
                    yield from readers.sentences(event) if isinstance(event, Source) else [event]

    def _records(self, file: InputFile, pieces: Iterator[str], source: Source) -> Iterator[Source | str | None]:
        return self._readers.records(pieces, source, may_be_array=file.kind.format == "json")

    def _rows(self, file: InputFile, source: Source) -> Read:
        from yeonri.formats.rows import records_of

        problems: list[str] = []
        as_fields = self._target.kind.format not in TABLE_FORMATS
        with self._table(file, problems.append) as (table, size):
            done = 0
            try:
                for batch in table:
                    for record in records_of(batch, self._readers.text_field, source, done + 1, as_fields=as_fields):
                        if size and table.rows:
                            self._unreported += size * (done + 1) // table.rows - size * done // table.rows
                        done += 1
                        yield from self._readers.sentences(record)
                    while problems:
                        yield f"{file.name}: {problems.pop(0)}"
                    yield None
            except InputError:
                yield from (f"{file.name}: {problem}" for problem in problems)
                raise
            yield from (f"{file.name}: {problem}" for problem in problems)
            self._unreported += 0 if table.rows else size

    @contextmanager
    def _table(self, file: InputFile, on_problem: Callable[[str], None]) -> Iterator[tuple[Any, int]]:
        """The table, and the bytes that are to be counted as its rows go by, if it is not read from start to end."""
        name, column, encoding = file.kind.format or "", self._readers.text_field, self._readers.encoding
        if name in PACKED:
            stored = self._copy(file) if file.is_pipe or file.kind.compression else file
            with read_table(stored.path, name, column, encoding, on_problem) as table:
                yield table, (file.size or 0) * (stored is file)
            return
        with self._opened(file) as raw:
            stream = io.BufferedReader(raw)
            if file.guessed:
                check_start(stream.peek(), name)
            with read_table(stream, name, column, encoding, on_problem) as table:
                yield table, 0

    @contextmanager
    def _pieces(self, file: InputFile) -> Iterator[Iterator[str]]:
        def chunks() -> Iterator[bytes]:
            data = stream.read(READ_SIZE)
            if file.guessed:
                check_start(data, file.kind.format)
            while data:
                yield data
                data = stream.read(READ_SIZE)

        with self._opened(file) as stream:
            yield decoded(chunks(), self._readers.encoding)

    @contextmanager
    def _opened(self, file: InputFile) -> Iterator[Any]:
        """Unbuffered, so that a read returns what there is, and a thread that waits in one holds no lock at exit."""
        stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer) if file.path == "-" else None
        with (
            nullcontext(stdin) if stdin else open(file.path, "rb", buffering=0) as raw,
            decompressed(_Counted(raw, self._count), file.kind.compression) as stream,
        ):
            yield stream

    def _count(self, size: int) -> None:
        self._unreported += size

    def _copy(self, file: InputFile) -> InputFile:
        """Its content, unpacked, in a temporary file."""
        with blamed_on(tempfile.gettempdir()):
            folder = self._copies.enter_context(tempfile.TemporaryDirectory(prefix="yeonri-"))
            copy = open(f"{folder}/input", "wb", buffering=0)  # noqa: SIM115
        with copy, self._opened(file) as stream:
            while data := stream.read(READ_SIZE):
                with blamed_on(copy.name):
                    while data:
                        data = data[copy.write(data) :]
        return file._replace(path=copy.name, kind=Kind(file.kind.format))


class _Counted(io.RawIOBase):
    def __init__(self, file: Any, count: Callable[[int], None]) -> None:
        self._file, self._count = file, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        self._count(size)
        return size
