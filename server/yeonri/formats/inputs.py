"""Text, JSON Lines and CoNLL-U as sentences, each as soon as its text has arrived."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats import conllu, jsonl
from yeonri.options import MAX_WORDS, Split
from yeonri.segmentation.sentences import Splitter

_UNDECODABLE = "\udcff"  # no codec's valid input gives a lone surrogate
codecs.register_error("yeonri.mark", lambda error: (_UNDECODABLE, error.end))
_blank_line = re.compile(r".*\n[^\S\n]*\n", re.DOTALL)
_whole_lines = re.compile(r".*\n", re.DOTALL)
_line_break = re.compile(r"\r\n?|\n")
_marked_end = re.compile(r"[가-힣][.!?…]+[\"'”’)]*$")
_over_lines = re.compile(r"\s*(\[|\{\s*[\r\n])")


@dataclass(slots=True)
class Source:
    """The file or record that some sentences came from."""

    name: str
    fields: dict[str, Any]
    """What the output carries along."""
    line: int = 0
    text: str = ""
    """A record's whole text."""
    block: conllu.Block | None = None
    row: tuple[Any, int] | None = None
    """A record batch and a place in it, which a table that goes to a table has instead of `fields`."""
    _opening: bytes | None = None

    @property
    def opening(self) -> bytes:
        if self._opening is None:
            self._opening = jsonl.open_with(self.fields)
        return self._opening


class Item(NamedTuple):
    span: Span
    """Empty for a record that has no sentences, so that it keeps its place."""
    source: Source
    line: int
    """Where to report a refusal. Running text is counted in lines only for sentences long enough to be refused."""
    last: bool = False
    """Whether it ends its record."""


class Damage(InputError):
    """What ends the reading of a file. Its message starts with the file's name."""


Read = Iterator[Item | str | None]
"""Sentences and problems, with None wherever the next read might have to wait."""


def decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Text as it arrives, with its line breaks as they are and each undecodable place marked."""
    decoder = codecs.getincrementaldecoder("utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)
    decode = decoder("yeonri.mark").decode
    yield from map(decode, chunks)
    yield decode(b"", True)


@dataclass(frozen=True, kw_only=True)
class Readers:
    """A method for each format, from the pieces that `decoded` gives."""

    splitter: Splitter
    split: Split = "auto"
    text_field: str = "text"
    encoding: str = "utf-8"

    def sentences(self, record: Source, spans: Iterable[Span] | None = None) -> list[Item]:
        """A record's items: at least one."""
        if spans is None:
            spans = self.splitter.split(record.text, self.split)
        *others, last = list(spans) or [Span("")]
        return [*[Item(span, record, record.line) for span in others], Item(last, record, record.line, last=True)]

    def text(self, pieces: Iterable[str], file: Source) -> Read:
        """Running text. The file is the source of every sentence."""
        stream, place = self.splitter.stream(self.split), _Place()
        try:
            for piece in pieces:
                piece, undecodable, _ = piece.partition(_UNDECODABLE)
                for span in stream.feed(piece):
                    yield Item(span, file, place.line(piece, span.start) if len(span.text) > MAX_WORDS else 0)
                place.advance(piece)
                if undecodable:  # most likely the wrong encoding, in which case the rest would be nonsense
                    raise Damage(self._undecodable(file, place.line("", 0), place.column) + "; the rest was not read")
                yield None
        except (InputError, OSError):
            held = list(stream.feed("", last=True))
            yield from (Item(span, file, place.line("", 0)) for span in _finished(held, place.line_start))
            raise
        yield from (Item(span, file, place.line("", 0)) for span in stream.feed("", last=True))

    def lines(self, pieces: Iterable[str], file: Source) -> Read:
        """Running text as records: each is a line, with the next ones if a sentence runs on into them."""
        spans: list[Span] = []
        held, shift, counted, line = "", 0, 0, 1  # `held` starts at `shift`, and `line` is that of `counted`

        def holding() -> Iterator[str]:
            nonlocal held, shift
            for piece in pieces:
                held, shift = held[counted - shift :] + piece, counted
                yield piece

        def record() -> list[Item]:
            nonlocal counted, line
            start, end = spans[0].start, _end(spans[-1])
            line += len(_line_break.findall(held, counted - shift, start - shift))
            counted = start
            source = Source(file.name, {**file.fields, "line": line}, line, held[start - shift : end - shift])
            items = self.sentences(source, [Span(span.text, span.start - start) for span in spans])
            spans.clear()
            return items

        try:
            for event in self.text(holding(), file):
                if not isinstance(event, Item):
                    yield event
                    continue
                if spans and _line_break.search(held, _end(spans[-1]) - shift, event.span.start - shift):
                    yield from record()
                spans.append(event.span)
        except (InputError, OSError):
            yield from record() if spans else ()
            raise
        yield from record() if spans else ()

    def records(self, pieces: Iterable[str], file: Source, *, may_be_array: bool) -> Iterator[Source | str | None]:
        """JSON Lines, or with `may_be_array` also one JSON value over many lines, before they are split."""
        found, lacking = False, 0
        for event in self._values(pieces, file) if may_be_array else self._json_lines(pieces, file):
            if not isinstance(event, tuple):
                yield event
                continue
            number, value = event
            try:
                text, fields = jsonl.text_and_fields(value, self.text_field)
            except InputError as error:
                wrong_name = isinstance(error, jsonl.NoField) and not found
                lacking += wrong_name
                if not wrong_name or lacking == 1:  # a wrong name is one mistake, however long the file
                    yield f"{file.name}:{number}: {error}"
                continue
            if lacking > 1 and not found:
                yield f"{file.name}: {lacking:,} records before line {number:,} have no field {self.text_field!r}"
            found = True
            yield Source(file.name, {**file.fields, "line": number, **fields}, number, text)
        if lacking > 1 and not found:
            yield f"{file.name}: none of its {lacking:,} records has the field {self.text_field!r}"

    def _json_lines(self, pieces: Iterable[str], file: Source) -> Iterator[tuple[int, Any] | str | None]:
        for first, lines in _whole_records(pieces, _whole_lines):
            for number, line in enumerate(lines, first):
                if _UNDECODABLE in line:
                    yield self._undecodable(file, number, line.index(_UNDECODABLE) + 1)
                elif line := line.strip().lstrip("\ufeff"):  # files that were joined keep their byte-order marks
                    try:
                        yield number, jsonl.decode(line)
                    except json.JSONDecodeError as error:
                        place = f"{file.name}:{number}"
                        yield f"{place}: not one JSON object on one line: {error.msg} at column {error.colno}"
                    except InputError as error:
                        yield f"{file.name}:{number}: {error}"
            yield None

    def _values(self, pieces: Iterable[str], file: Source) -> Iterator[tuple[int, Any] | str | None]:
        """Both are saved as .json. A value over many lines is held whole, and its records are numbered in order."""
        pieces, text = iter(pieces), ""
        while "\n" not in text.lstrip() and (piece := next(pieces, None)) is not None:
            text += piece
        if not _over_lines.match(text):
            yield from self._json_lines(chain([text], pieces), file)
            return
        text = "".join([text, *pieces])
        if _UNDECODABLE in text:
            place = _Place()
            place.advance(text.partition(_UNDECODABLE)[0])
            raise Damage(self._undecodable(file, place.line("", 0), place.column))
        try:
            value = jsonl.decode(text)
        except json.JSONDecodeError as error:
            raise Damage(f"{file.name}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
        yield from enumerate(value if isinstance(value, list) else [value], 1)

    def conllu(self, pieces: Iterable[str], file: Source) -> Read:
        for first, lines in _whole_records(pieces, _blank_line):
            for block in conllu.read_blocks(line.lstrip("\ufeff") for line in lines):
                at = block.line - 1
                numbered = enumerate(lines[at : at + len(block.comments) + len(block.rows)], first + at)
                if bad := next(((number, line) for number, line in numbered if _UNDECODABLE in line), None):
                    number, line = bad
                    yield self._undecodable(file, number, line.index(_UNDECODABLE) + 1)
                    continue
                try:
                    span = conllu.span_of(block._replace(line=first + at))
                except InputError as error:
                    yield f"{file.name}:{error}"
                    continue
                fields = {**file.fields, "comments": block.comments}
                yield from self.sentences(Source(file.name, fields, first + at, span.text, block), [span])
            yield None

    def _undecodable(self, file: Source, line: int, column: int) -> str:
        advice = "cp949" if self.encoding.lower() != "cp949" else "utf-8"
        return (
            f"{file.name}:{line}:{column}: the bytes here are not {self.encoding}: "
            f"name the file's encoding, such as --encoding {advice} or --encoding utf-16"
        )


def _end(span: Span) -> int:
    return span.start + len(span.text)


def _finished(held: list[Span], line_start: int) -> list[Span]:
    """Sentences that were waiting when a text broke off. One that has no end loses its part of the broken line."""
    if not held or _end(held[-1]) <= line_start or _marked_end.search(held[-1].text[-20:]):
        return held
    *whole, last = held
    before = last.text[: max(line_start - last.start, 0)].rstrip()
    return [*whole, Span(before, last.start)] if before else whole


def _whole_records(pieces: Iterable[str], whole: re.Pattern[str]) -> Iterator[tuple[int, list[str]]]:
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
        self.line_start = self._offset = self._feeds = self._returns = 0

    @property
    def column(self) -> int:
        return self._offset - self.line_start + 1

    def line(self, piece: str, offset: int) -> int:
        """The line of an offset in the next piece, or of one on the line with which that piece begins."""
        stop = max(offset - self._offset, 0)
        return 1 + max(self._feeds + piece.count("\n", 0, stop), self._returns + piece.count("\r", 0, stop))

    def advance(self, piece: str) -> None:
        if (last := max(piece.rfind("\n"), piece.rfind("\r"))) >= 0:
            self.line_start = self._offset + last + 1
        self._offset += len(piece)
        self._feeds += piece.count("\n")
        self._returns += piece.count("\r")
