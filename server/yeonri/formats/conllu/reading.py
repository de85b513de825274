"""Reading CoNLL-U: lines into blocks, and a block into its words, text, tree and entities."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from yeonri.columns import Span
from yeonri.formats.checks import Broken, EntitySpan, check_entities, check_tree
from yeonri.formats.conllu.fields import FORM, HEAD, ID, MISC, NO_SPACE, WIDTH

_range_or_empty_node = re.compile(r"(?P<first>[0-9]{1,9})(?:-(?P<last>[1-9][0-9]{0,8})|\.[1-9][0-9]*)")


class Block(NamedTuple):
    """The lines between two blank lines."""

    line: int
    """The number of its first line, counted from 1."""
    comments: list[str]
    """Whole lines, with their `#`."""
    rows: list[list[str]]
    """Every other line cut at its tabs, multiword tokens and empty nodes too."""
    late: tuple[int, ...] = ()
    """For each comment that stands below a row, the number of rows above it."""

    def line_of(self, row: int) -> int:
        return self.line + row + len(self.comments) - sum(above > row for above in self.late)


def read_blocks(lines: Iterable[str]) -> Iterator[Block]:
    """Group lines into blocks, checking nothing. Open files as `utf-8-sig` to drop a byte-order mark."""
    comments: list[str] = []
    rows: list[list[str]] = []
    late: tuple[int, ...] = ()
    number = 0
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff")  # files that were joined keep their marks
        if not line or line.isspace():
            if rows or comments:
                yield Block(number - len(comments) - len(rows), comments, rows, late)
                comments, rows, late = [], [], ()
        elif line[0] == "#":
            comments.append(line.rstrip("\r\n"))
            late += (len(rows),) if rows else ()
        else:
            rows.append(line.rstrip("\r\n").split("\t"))
    if rows or comments:
        yield Block(number + 1 - len(comments) - len(rows), comments, rows, late)


@dataclass
class Entry:
    """A block whose rows are well formed. Each of its other parts is checked when it is asked for."""

    block: Block
    words: list[list[str]]
    """The fields of each word, without multiword tokens and empty nodes."""
    rows: list[int]
    """Which of the block's rows each word is."""
    tokens: dict[int, list[str]]
    """The row of each multiword token, by the id of its first word."""

    def broken(self, word: int, problem: str) -> Broken:
        return Broken(self.block.line_of(self.rows[word - 1]), problem)

    @cached_property
    def comments(self) -> dict[str, str]:
        pairs = (comment[1:].partition("=") for comment in self.block.comments)
        return {name.strip(): value.strip() for name, _, value in pairs}

    @cached_property
    def span(self) -> Span:
        """The words within `# text` if they spell it, and otherwise the text that they and `SpaceAfter` spell."""
        forms = [unicodedata.normalize("NFC", fields[FORM]) for fields in self.words]
        return locate(forms, self._text) or Span.from_words(forms, self._spaces())

    @property
    def _text(self) -> str:
        return unicodedata.normalize("NFC", self.comments.get("text", ""))

    def _spaces(self) -> Iterator[bool]:
        """Whether a space follows each word. The words of a multiword token are written together."""
        last, spaced = 0, True
        for word, fields in enumerate(self.words, 1):
            if token := self.tokens.get(word):
                last, spaced = int(token[ID].partition("-")[2]), _has_space(token)
            yield _has_space(fields) if word > last else spaced and word == last

    def tree(self, column: int = HEAD) -> tuple[list[int], list[str]]:
        """The heads in this column and the relations in the next."""
        cells = [fields[column] for fields in self.words]
        heads = [int(cell) if cell.isdecimal() and len(cell) < 10 else cell for cell in cells]
        relations = [fields[column + 1] for fields in self.words]
        check_tree(heads, relations, self.broken)
        return heads, relations  # type: ignore[return-value]  # they are checked to be numbers

    @property
    def has_heads(self) -> bool:
        return any(fields[HEAD] not in ("_", "") for fields in self.words)

    def entities(self) -> list[EntitySpan] | None:
        """What `# entities` lists. An entry of `[text, type]` is that text's next place after the entry before it."""
        if "entities" not in self.comments:
            return None
        text, line = self.span.text, self._comment_line("entities")
        if "text" in self.comments and text != self._text:
            raise Broken(self._comment_line("text"), "the words do not spell `# text`, which `# entities` refers to")
        try:
            listed = json.loads(self.comments["entities"])
        except (ValueError, RecursionError):
            listed = None
        entities: list[EntitySpan] = []
        for entry in listed if isinstance(listed, list) else [None]:
            match entry:
                case [int(start), int(end), str(label)] if label:
                    entities.append((start, end, label))
                case [str(name), str(label)] if label:
                    name = unicodedata.normalize("NFC", name)
                    if (start := text.find(name, entities[-1][1] if entities else 0)) < 0:
                        raise Broken(line, f"the entity {name[:40]!r} is not in the text after the entity before it")
                    entities.append((start, start + len(name), label))
                case _:
                    raise Broken(line, '`# entities` must be a JSON list of [start, end, "TYPE"] or ["text", "TYPE"]')
        entities.sort()
        check_entities(entities, 0, len(text), line)
        return entities

    def _comment_line(self, name: str) -> int:
        names = [comment[1:].partition("=")[0].strip() for comment in self.block.comments]
        at, early = names.index(name), len(names) - len(self.block.late)
        return self.block.line + at + (self.block.late[at - early] if at >= early else 0)


def read_entry(block: Block, width: int = WIDTH) -> Entry:
    """Check a block's rows. KLUE's trees are numbered in the same way, with a `width` of 6."""
    entry = Entry(block, [], [], {})
    for row, cells in enumerate(block.rows):
        fields, expected = [cell.strip() for cell in cells], len(entry.words) + 1
        if fields[ID].startswith('"#'):
            raise Broken(block.line_of(row), "a spreadsheet has put quotation marks around this comment: remove them")
        if len(fields) < width or any(fields[width:]):
            raise Broken(block.line_of(row), f"expected {width} fields with tabs between them, but found {len(fields)}")
        if fields[ID] == str(expected):
            if not fields[FORM]:
                raise Broken(block.line_of(row), "the word is empty")
            entry.words.append(fields)
            entry.rows.append(row)
            continue
        other = _range_or_empty_node.fullmatch(fields[ID])
        if not other or int(other["first"]) != (expected if other["last"] else expected - 1):
            hint = ": a blank line must follow each sentence" * (fields[ID] == "1")
            hint += ": a sentence may hold no blank line" * (expected == 1 and fields[ID].isdecimal())
            raise Broken(block.line_of(row), f"expected word {expected}, found {fields[ID][:40]!r}{hint}")
        if other["last"]:
            entry.tokens[expected] = fields
    if not entry.words:
        raise Broken(block.line, "the sentence has no words")
    return entry


def span_of(block: Block) -> Span:
    """A block's sentence and words. An error's message starts with the number of the line at fault."""
    return read_entry(block).span


def locate(forms: Iterable[str], text: str) -> Span | None:
    """The words within a text, if they spell it."""
    words, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(form)
        words.append((start, end))
    return None if text[end:].strip() else Span(text, 0, words)


def _has_space(fields: list[str]) -> bool:
    return NO_SPACE not in map(str.strip, fields[MISC].split("|"))
