"""Reading labelled corpora: CoNLL-U, KLUE's DP and NER files, the 2016 contest's entity files, and saved results."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from yeonri.columns import Span
from yeonri.errors import InputError
from yeonri.formats import saved
from yeonri.formats.checks import Broken, EntitySpan, opened
from yeonri.formats.conllu import FORM, UPOS, Entry, read_blocks, read_entry
from yeonri.formats.names import kind_of

__all__ = ["Broken", "EntitySpan", "Example", "opened", "read_corpus"]

CONLLU_COLUMNS, KLUE_TREE_COLUMNS, KLUE_ENTITY_COLUMNS = 10, 6, 2
KLUE_HEAD = 4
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


def read_corpus(path: Path) -> Iterator[Example]:
    """Stream a corpus, whose format its first row shows unless its name says JSON Lines or Parquet."""
    if kind_of(path.name).format in ("jsonl", "json", "parquet"):
        yield from _read_saved(path)
        return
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
    readers = {
        CONLLU_COLUMNS: _read_conllu,
        KLUE_TREE_COLUMNS: _read_klue_trees,
        KLUE_ENTITY_COLUMNS: _read_klue_entities,
    }
    if columns not in readers:
        raise Broken(line, f"{columns} tab-separated columns, where CoNLL-U has 10, KLUE-DP 6 and KLUE-NER 2")
    return readers[columns]


def _entries(lines: Iterable[str], width: int) -> Iterator[Entry]:
    return (read_entry(block, width) for block in read_blocks(lines) if block.rows)


def _read_conllu(lines: Iterable[str]) -> Iterator[Example]:
    for entry in _entries(lines, CONLLU_COLUMNS):
        entities = entry.entities()
        heads, relations = entry.tree() if entry.has_heads or entities is None else (None, None)
        upos = [fields[UPOS] for fields in entry.words]
        name = entry.comments.get("sent_id", "")
        yield Example(entry.block.line, name, entry.span, heads, relations, None if "_" in upos else upos, entities)


def _read_saved(path: Path) -> Iterator[Example]:
    """Yeonri's own JSON Lines or Parquet. A file without a single entity is taken not to label them."""
    labels_entities = any(sentence.entities for sentence in saved.read(path))
    for sentence in saved.read(path):
        if words := sentence.words:
            shift = sentence.start
            span = Span(sentence.text, 0, [(word.start - shift, word.end - shift) for word in words])
            heads, relations, upos = (_whole([getattr(w, name) for w in words]) for name in ("head", "deprel", "upos"))
            entities = [(entity.start - shift, entity.end - shift, entity.label) for entity in sentence.entities]
            yield Example(sentence.line, "", span, heads, relations, upos, entities if labels_entities else None)


def _whole(values: list[Any]) -> list[Any] | None:
    return None if None in values else values


def _klue_name(comment: str) -> str:
    return comment.lstrip("# ").partition("\t")[0]


def _read_klue_trees(lines: Iterable[str]) -> Iterator[Example]:
    for entry in _entries(lines, KLUE_TREE_COLUMNS):
        span = Span.from_words([fields[FORM] for fields in entry.words], [True] * len(entry.words))
        name = _klue_name(entry.block.comments[-1]) if entry.block.comments else ""
        yield Example(entry.block.line, name, span, *entry.tree(KLUE_HEAD))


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
