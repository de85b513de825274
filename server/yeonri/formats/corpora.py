"""Reading labelled corpora: CoNLL-U, KLUE's DP and NER files, and the 2016 contest's entity files."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats.conllu import Block, read_blocks

EntitySpan = tuple[int, int, str]
_contest_text = re.compile(r";[^\S\t]")


class Example(NamedTuple):
    """One labelled sentence. A layer that its corpus does not label is None."""

    line: int
    name: str
    span: Span
    heads: Sequence[int] | None = None
    relations: Sequence[str] | None = None
    upos: Sequence[str] | None = None
    entities: Sequence[EntitySpan] | None = None


class Broken(Exception):
    """Something wrong on a line of the file being read."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """A corpus as text. A fault while reading it is reported with the file and line."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except Broken as error:
        raise InputError(f"{path}:{error.line}: {error.problem}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 ({error.reason}): save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_corpus(path: Path) -> Iterator[Example]:
    """Stream a corpus, whose format its first row shows."""
    with opened(path) as file:
        head = []
        for line in file:
            head.append(line)
            if line.strip() and not _is_comment(line):
                yield from _reader(line, len(head))(chain(head, file))
                return
    raise InputError(f"{path} holds no sentence")


def _is_comment(line: str) -> bool:
    return line.startswith("#") and not line.startswith("#\t")


def _reader(first_row: str, line: int) -> Callable[[Iterable[str]], Iterator[Example]]:
    if _contest_text.match(first_row):
        return _read_contest
    columns = first_row.rstrip().count("\t") + 1
    readers = {10: _read_conllu, 6: _read_klue_trees, 2: _read_klue_entities}
    if columns not in readers:
        raise Broken(line, f"{columns} tab-separated columns, where CoNLL-U has 10, KLUE-DP 6 and KLUE-NER 2")
    return readers[columns]


def _word_rows(block: Block, columns: int) -> list[list[str]]:
    """The rows of a block's words, without multiword tokens and empty nodes."""
    words: list[list[str]] = []
    for line, row in enumerate(block.rows, block.line + len(block.comments)):
        if len(row) < columns or (len(row) > columns and any(row[columns:])):
            raise Broken(line, f"{len(row)} tab-separated columns instead of {columns}")
        if row[0] == str(len(words) + 1):
            words.append(row)
        elif not re.fullmatch(rf"{len(words) + 1}-[1-9][0-9]{{0,8}}|{len(words)}\.[1-9][0-9]*", row[0]):
            hint = ": a blank line must follow each sentence" * (row[0] == "1")
            raise Broken(line, f"expected word {len(words) + 1}, found {row[0][:40]!r}{hint}")
    if block.rows and not words:
        raise Broken(block.line, "the sentence has no words")
    return words


def _tree(block: Block, rows: list[list[str]], column: int) -> tuple[list[int], list[str]]:
    """The heads and relations in `column` and the next one, checked to be a tree."""

    def broken(word: int, problem: str) -> Broken:
        return Broken(block.line + len(block.comments) + block.rows.index(rows[word - 1]), problem)

    heads = [int(row[column]) if row[column].strip().isdecimal() else -1 for row in rows]
    relations = [row[column + 1].strip() for row in rows]
    for word, (head, relation) in enumerate(zip(heads, relations, strict=True), 1):
        if not 0 <= head <= len(rows):
            raise broken(word, f"the head {rows[word - 1][column]!r} is not a number from 0 to {len(rows)}")
        if relation in ("", "_"):
            raise broken(word, "the word has no relation")
    if heads.count(0) > 1:
        raise broken(heads.index(0, heads.index(0) + 1) + 1, "the sentence has a second root")
    first_visitor = [-1] + [0] * len(heads)
    for word in range(1, len(heads) + 1):
        at = word
        while not first_visitor[at]:
            first_visitor[at], at = word, heads[at - 1]
        if first_visitor[at] == word:
            raise broken(at, "the word is its own ancestor")
    return heads, relations


def _aligned(text: str, forms: Iterable[str]) -> Span | None:
    """The words within a text, if they spell it."""
    words, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(form)
        words.append((start, end))
    return None if text[end:].strip() else Span(text, 0, words)


def _spaces(block: Block) -> Iterator[bool]:
    """Whether a space follows each word. The words of a multiword token are written together."""
    last, spaced = 0, True
    for row in block.rows:
        own = "SpaceAfter=No" not in row[9]
        if "-" in row[0]:
            last, spaced = int(row[0].partition("-")[2]), own
        elif "." not in row[0]:
            yield own if int(row[0]) > last else spaced and int(row[0]) == last


def _read_conllu(lines: Iterable[str]) -> Iterator[Example]:
    for block in read_blocks(lines):
        if not (rows := _word_rows(block, 10)):
            continue
        comments = {key.strip(): value.strip() for key, _, value in (c[1:].partition("=") for c in block.comments)}
        forms = [row[1] for row in rows]
        span = _aligned(comments.get("text", ""), forms)
        if span is None and "text" in comments and "entities" in comments:
            raise Broken(block.line, "the words do not spell `# text`, which `# entities` refers to")
        span = span or Span.from_words(forms, _spaces(block))
        entities = _entities(comments["entities"], span.text, block.line) if "entities" in comments else None
        unparsed = entities is not None and all(row[6] == "_" for row in rows)
        heads, relations = (None, None) if unparsed else _tree(block, rows, 6)
        upos = [row[3] for row in rows]
        name = comments.get("sent_id", "")
        yield Example(block.line, name, span, heads, relations, None if "_" in upos else upos, entities)


def _entities(comment: str, text: str, line: int) -> list[EntitySpan]:
    if len(unicodedata.normalize("NFC", text)) < len(text):
        raise Broken(line, "`# entities` counts composed characters, and the text is decomposed: save it as NFC")
    try:
        entities = sorted((int(start), int(end), str(label)) for start, end, label in json.loads(comment))
    except (ValueError, TypeError):
        raise Broken(line, "`# entities` must be a JSON list of [start, end, type]") from None
    previous = 0
    for start, end, _ in entities:
        if not previous <= start < end <= len(text):
            raise Broken(line, f"the entity from {start} to {end} overlaps another or lies outside the text")
        previous = end
    return entities


def _klue_name(comment: str) -> str:
    return comment.lstrip("# ").partition("\t")[0]


def _read_klue_trees(lines: Iterable[str]) -> Iterator[Example]:
    for block in read_blocks(lines):
        if rows := _word_rows(block, 6):
            span = Span.from_words([row[1] for row in rows], [True] * len(rows))
            name = _klue_name(block.comments[-1]) if block.comments else ""
            yield Example(block.line, name, span, *_tree(block, rows, 4))


def _read_klue_entities(lines: Iterable[str]) -> Iterator[Example]:
    text, name, first = "", "", 0
    entities: list[EntitySpan] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        if not line.strip() or _is_comment(line):
            if text:
                yield Example(first, name, Span(text), entities=entities)
            text, name, entities = "", _klue_name(line.strip()), []
        else:
            cell, _, tag = line.partition("\t")
            character, tag = unicodedata.normalize("NFC", cell.strip(" ")), tag.strip()
            if len(character) > 1 or not (tag == "O" or (tag[:2] in ("B-", "I-") and tag[2:] and "\t" not in tag)):
                raise Broken(number, "expected one character, a tab, and O, B-TYPE or I-TYPE")
            first = first if text else number
            if tag[0] == "I" and entities and entities[-1][1:] == (len(text), tag[2:]):
                entities[-1] = entities[-1][0], len(text) + 1, tag[2:]
            elif tag != "O":
                entities.append((len(text), len(text) + 1, tag[2:]))
            text += character or " "  # editors strip a space before a tab


def _read_contest(lines: Iterable[str]) -> Iterator[Example]:
    """A sentence is `; text`, then `$text with <entity:TYPE>`, then its morphemes, which Kiwi's replace."""
    waiting = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        if waiting and not line.startswith("$"):
            raise Broken(waiting, "the sentence is not followed by its `$` line")
        waiting = number if _contest_text.match(line) else 0
        if line.startswith("$"):
            text, entities = "", []
            parts = re.split(r"<([^<>]+):([A-Z]+)>", line[1:].strip())
            for before, entity, label in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
                text += before + entity
                entities.append((len(text) - len(entity), len(text), label))
            yield Example(number, "", Span(text + parts[-1]), entities=entities)
        elif line.strip() and not waiting and line.count("\t") < 3:
            raise Broken(number, "expected a morpheme row of 4 tab-separated columns")
