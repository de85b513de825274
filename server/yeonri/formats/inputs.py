"""Reading text, JSON Lines and CoNLL-U as batches of sentences, each batch as soon as its bytes have arrived."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from yeonri.columns import Span
from yeonri.document.printable import printable
from yeonri.errors import InputError
from yeonri.formats import conllu, jsonl
from yeonri.options import BATCH_CHARACTERS, MAX_WORDS, Split
from yeonri.segmentation.sentences import Splitter

FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".conllu": "conllu"}
FIRST_READ, LARGEST_READ = 7 << 10, 112 << 10
"""Reads double in size, so the first results come quickly."""

_UNDECODABLE = "\udcff"  # no codec's valid input gives a lone surrogate
codecs.register_error("yeonri.mark", lambda error: (_UNDECODABLE, error.end))
_half_pair = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_blank_line = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_whole_lines = re.compile(r".*\n", re.DOTALL)
_json = json.JSONDecoder(parse_int=orjson.Fragment, parse_float=orjson.Fragment)  # numbers stay as they are written


@dataclass(frozen=True)
class Source:
    """The file or record that some sentences came from."""

    name: str
    fields: dict[str, Any]
    """What the output carries along."""
    block: conllu.Block | None = None

    @cached_property
    def opening(self) -> bytes:
        return jsonl.open_with(self.fields)


class Item(NamedTuple):
    span: Span
    source: Source
    line: int
    """Where to report a refusal. Text is counted in lines only for sentences long enough to be refused."""


@dataclass
class Batch:
    first: int = 1
    """The number of its first sentence in the whole run."""
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    bytes_read: int = 0
    """In the whole run so far."""


Read = Iterator[Item | str | None]
"""Sentences and problems, with None wherever the next read might have to wait."""


@dataclass(kw_only=True)
class Reader:
    splitter: Splitter
    split: Split = "auto"
    input_format: str | None = None
    """None goes by each file's suffix."""
    text_field: str = "text"
    encoding: str = "utf-8"
    _bytes_read: int = 0

    def batches(self, paths: list[str]) -> Iterator[Batch]:
        """Every sentence of these files, in order. `-` is standard input."""
        batch, size = Batch(), 0
        for event in (event for path in paths for event in self._file(path, named=len(paths) > 1)):
            if isinstance(event, Item):
                batch.items.append(event)
                size += len(event.span.text) + 8
            elif event:
                batch.problems.append(event)
            if (event is None or size > BATCH_CHARACTERS) and (batch.items or batch.problems):
                batch.bytes_read = self._bytes_read
                yield batch
                batch, size = Batch(batch.first + len(batch.items)), 0

    def _file(self, path: str, *, named: bool) -> Read:
        name = "<stdin>" if path == "-" else printable(path)
        readers = {"text": self._text, "jsonl": self._jsonl, "conllu": self._conllu}
        read = readers[self.input_format or FORMAT_OF_SUFFIX.get(Path(path).suffix.lower(), "text")]
        try:
            yield from read(self._pieces(path), Source(name, {"file": name} if named else {}))
        except OSError as error:
            yield f"{name}: {error.strerror}"
        except UnicodeError as error:  # a codec that refuses the file as a whole
            yield f"{name}: {error}; name the right encoding with --encoding"
        yield None

    def _pieces(self, path: str) -> Iterator[str]:
        """The file's text as it arrives, with its line breaks as they are and each undecodable place marked."""
        encoding = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        decoder = codecs.getincrementaldecoder(encoding)("yeonri.mark")
        # Unbuffered, so that a read returns what there is, and a thread that waits in one holds no lock at exit.
        stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer) if path == "-" else None
        with nullcontext(stdin) if stdin else open(path, "rb", buffering=0) as file:
            while data := file.read(min(FIRST_READ + self._bytes_read, LARGEST_READ)):
                self._bytes_read += len(data)
                yield decoder.decode(data)
        yield decoder.decode(b"", final=True)

    def _undecodable(self, source: Source, line: int, column: int) -> str:
        advice = "cp949" if self.encoding.lower() != "cp949" else "utf-8"
        return (
            f"{source.name}:{line}:{column}: the bytes here are not {self.encoding}: "
            f"name the file's encoding, such as --encoding {advice} or --encoding utf-16"
        )

    def _text(self, pieces: Iterator[str], source: Source) -> Read:
        stream, place = self.splitter.stream(self.split), _Place()
        for piece in pieces:
            piece, undecodable, _ = piece.partition(_UNDECODABLE)
            for span in stream.feed(piece):
                yield Item(span, source, place.line(piece, span.start) if len(span.text) > MAX_WORDS else 0)
            place.advance(piece)
            if undecodable:  # most likely the wrong encoding, in which case the rest would be nonsense
                yield self._undecodable(source, place.line("", 0), place.column) + "; the rest was not read"
                return
            yield None
        yield from (Item(span, source, place.line("", 0)) for span in stream.feed("", last=True))

    def _jsonl(self, pieces: Iterator[str], source: Source) -> Read:
        for first, lines in _records(pieces, _whole_lines):
            for number, line in enumerate(lines, first):
                if _UNDECODABLE in line:
                    yield self._undecodable(source, number, line.index(_UNDECODABLE) + 1)
                elif line := line.strip().lstrip("\ufeff"):  # files that were joined keep their byte-order marks
                    try:
                        text, fields = self._record(line)
                    except InputError as error:
                        yield f"{source.name}:{number}: {error}"
                        continue
                    own = Source(source.name, {**source.fields, "line": number, **fields})
                    spans = self.splitter.stream(self.split).feed(text, last=True)
                    yield from (Item(span, own, number) for span in spans)
            yield None

    def _record(self, line: str) -> tuple[str, dict[str, Any]]:
        """A record's text and its other fields."""
        if "\\ud" in line or "\\uD" in line:  # half an emoji, left by a length limit, cannot be written as UTF-8
            line = _half_pair.sub(lambda match: match[1] or r"\ufffd", line)
        try:
            fields = _json.decode(line)
            orjson.dumps(fields)
        except json.JSONDecodeError as error:
            raise InputError(f"not one JSON object on one line: {error.msg} at column {error.colno}") from None
        except (RecursionError, orjson.JSONEncodeError):
            raise InputError("the record is nested too deeply") from None
        if not isinstance(fields, dict):
            raise InputError("expected a JSON object on each line")
        if self.text_field not in fields:
            names = ", ".join(repr(name[:40]) for name in list(fields)[:8]) or "none"
            raise InputError(f"no field {self.text_field!r}: choose one with --text-field (this record has {names})")
        text = fields.pop(self.text_field)
        if not isinstance(text, str):
            raise InputError(f"the field {self.text_field!r} is not a string")
        return text, fields

    def _conllu(self, pieces: Iterator[str], source: Source) -> Read:
        for first, lines in _records(pieces, _blank_line):
            for block in conllu.read_blocks(line.lstrip("\ufeff") for line in lines):
                at = block.line - 1
                own = lines[at : at + len(block.comments) + len(block.rows)]
                if bad := next((row for row in enumerate(own, first + at) if _UNDECODABLE in row[1]), None):
                    yield self._undecodable(source, bad[0], bad[1].index(_UNDECODABLE) + 1)
                    continue
                try:
                    span = conllu.span_of(block._replace(line=first + at))
                except InputError as error:
                    yield f"{source.name}:{error}"
                    continue
                yield Item(span, Source(source.name, {**source.fields, "comments": block.comments}, block), first + at)
            yield None


def _records(pieces: Iterable[str], whole: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
    """The lines of the records that each piece completes, and the number of the first."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    held: list[str] = []
    number = 1
    for piece in map(newlines.decode, pieces):
        recent = (held[-1][-80:] if held else "") + piece  # tried first, to keep a huge record's cost linear
        if "\n" in piece and whole.match(recent) and (match := whole.match(text := "".join([*held, piece]))):
            lines = match[0].split("\n")[:-1]
            yield number, lines
            held, number = [text[match.end() :]], number + len(lines)
        else:
            held.append(piece)
    yield number, "".join(held).split("\n")


class _Place:
    """Counts lines, whichever of CR and LF ends them."""

    def __init__(self) -> None:
        self.column = 1
        self._offset = self._feeds = self._returns = 0

    def line(self, piece: str, offset: int) -> int:
        """The line of an offset in the next piece, or of one on the line with which that piece begins."""
        stop = max(offset - self._offset, 0)
        return 1 + max(self._feeds + piece.count("\n", 0, stop), self._returns + piece.count("\r", 0, stop))

    def advance(self, piece: str) -> None:
        last = max(piece.rfind("\n"), piece.rfind("\r"))
        self.column = self.column + len(piece) if last < 0 else len(piece) - last
        self._offset += len(piece)
        self._feeds += piece.count("\n")
        self._returns += piece.count("\r")
