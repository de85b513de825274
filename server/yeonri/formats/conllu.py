"""CoNLL-U: reading its blocks, writing sentences, and writing a new parse into a block."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from yeonri.columns import Span
from yeonri.document import Sentence, Word
from yeonri.errors import InputError

# What would break a line or command a terminal. Joiners and variation selectors stay: emoji need them.
_unsafe = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_comment = re.compile(r"#\s*(\w+)\s*=\s*(.*)")
_other_id = re.compile(r"[0-9]{1,9}(?:-([0-9]{1,9})|\.[0-9]+)")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)


class Block(NamedTuple):
    """The lines between two blank lines."""

    line: int
    """The number of its first line, counted from 1."""
    comments: list[str]
    """Whole lines, with their `#`."""
    rows: list[list[str]]
    """Every other line cut at its tabs, multiword tokens and empty nodes too."""


def read_blocks(lines: Iterable[str]) -> Iterator[Block]:
    """Group lines into blocks, checking nothing. Open files as `utf-8-sig` to drop a byte-order mark."""
    comments: list[str] = []
    rows: list[list[str]] = []
    number = 0
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            if rows or comments:
                yield Block(number - len(comments) - len(rows), comments, rows)
                comments, rows = [], []
        elif line[0] == "#":
            comments.append(line.rstrip("\r\n"))
        else:
            rows.append(line.rstrip("\r\n").split("\t"))
    if rows or comments:
        yield Block(number + 1 - len(comments) - len(rows), comments, rows)


def span_of(block: Block) -> Span:
    """The sentence that a block's words spell. An error's message starts with the number of the line at fault."""
    forms: list[str] = []
    spaces: list[bool] = []
    token_end, token_space = 0, True
    for line, fields in enumerate(block.rows, block.line + len(block.comments)):
        if len(fields) < 10 or "".join(fields[10:]).strip():
            raise InputError(f"{line}: expected 10 fields with tabs between them, but found {len(fields)}")
        space = "SpaceAfter=No" not in fields[MISC].strip().split("|")
        number = len(forms) + 1
        if other := _other_id.fullmatch(fields[ID].strip()):
            if other[1]:
                token_end, token_space = int(other[1]), space
        elif fields[ID].strip() != str(number):
            raise InputError(f"{line}: expected word {number} (a blank line must follow each sentence)")
        else:
            forms.append(fields[FORM].strip())
            spaces.append(space if number > token_end else number == token_end and token_space)
    if not forms:
        raise InputError(f"{block.line}: these lines have no words under them")
    return Span.from_words(forms, spaces)


def render_into(block: Block, sentence: Sentence, sentence_id: str) -> str:
    """The block that `span_of` read, with what was predicted in place of what it had. The rest is kept."""
    if not sentence.words:
        return ""
    words = iter(sentence.words)
    rows = [[field.strip() or "_" for field in fields[:10]] for fields in block.rows]
    for fields in rows:
        if fields[ID].isdigit():
            predicted = row(next(words), "_", "_")
            fields[:] = [old if new == "_" else new for old, new in zip(fields, predicted, strict=True)]
    names = [match[1] if (match := _comment.match(comment)) else "" for comment in block.comments]
    comments = [comment.rstrip() for comment, name in zip(block.comments, names, strict=True) if name != "entities"]
    if "sent_id" not in names:
        comments.append(f"# sent_id = {sentence_id}")
    text, forms, starts = _spell(sentence)
    if "text" not in names:
        comments.append(f"# text = {text}")
    elif (own := unicodedata.normalize("NFC", block.comments[names.index("text")].partition("=")[2].strip())) != text:
        starts = _find(forms, own)
    comments += entity_comment(sentence, starts) if starts else []
    return _join([_unsafe.sub("", line) for line in (*comments, *map("\t".join, rows))])


def _find(forms: list[str], text: str) -> list[int]:
    """Where each form starts in a text, or nothing if they do not spell it."""
    starts, at = [], 0
    for form in forms:
        start = text.find(form, at)
        if start < 0 or text[at:start].strip():
            return []
        starts.append(start)
        at = start + len(form)
    return starts


def render(sentence: Sentence, sentence_id: str | None = None, comments: Iterable[str] = ()) -> str:
    """The sentence's block, with the blank line that ends it, or nothing if the sentence was refused.

    The id defaults to the sentence's offset, which is unique within a document.
    """
    words = sentence.words
    if not words:
        return ""
    text, forms, starts = _spell(sentence)
    lines = [*comments, f"# sent_id = {sentence.start if sentence_id is None else sentence_id}", f"# text = {text}"]
    lines += entity_comment(sentence, starts)
    for word, form, start, following in zip(words, forms, starts, [*starts[1:], None], strict=True):
        lines.append("\t".join(row(word, form, "SpaceAfter=No" if start + len(form) == following else "_")))
    return _join(lines)


def _join(lines: list[str]) -> str:
    """The validator takes a replacement character for a broken file, so a box stands in for it."""
    return unicodedata.normalize("NFC", "\n".join(lines)).replace("\ufffd", "□") + "\n\n"


def row(word: Word, form: str, misc: str) -> list[str]:
    """The ten fields of a word."""
    lemma = "+".join([morpheme.form for morpheme in word.morphemes])
    xpos = "+".join([morpheme.tag for morpheme in word.morphemes])
    head = "_" if word.head is None else str(word.head)
    return [str(word.id), form, lemma or "_", word.upos or "_", xpos or "_", "_", head, word.deprel or "_", "_", misc]


def entity_comment(sentence: Sentence, starts: list[int]) -> list[str]:
    """The `# entities` line, given where each word starts in `# text`. There is none if entities were not sought."""
    if not sentence._columns.entity_counts:
        return []
    words = sentence.words
    raw_starts = [word.start for word in words]

    def place(offset: int, inside: int) -> int:
        index = max(bisect_right(raw_starts, inside) - 1, 0)
        return starts[index] + len(clean(words[index].form[: offset - raw_starts[index]]))

    spans = [[place(e.start, e.start), place(e.end, e.end - 1), e.label] for e in sentence.entities]
    return [f"# entities = {json.dumps(spans, ensure_ascii=False)}"]


def clean(text: str) -> str:
    """Text as CoNLL-U may hold it: in NFC, on one line, with single spaces and no control characters."""
    return unicodedata.normalize("NFC", " ".join(_unsafe.sub("", text).split()))


def _spell(sentence: Sentence) -> tuple[str, list[str], list[int]]:
    """The `# text`, the forms, and where each starts in that text."""
    raw, shift, words = sentence.text, sentence.start, sentence.words
    forms = [word.form for word in words]
    if clean(raw) == raw and sum(map(len, forms)) + raw.count(" ") == len(raw) and " " not in "".join(forms):
        return raw, forms, [word.start - shift for word in words]
    text, forms, starts, previous = "", [], [], words[0].start
    for word in words:
        form = clean(word.form)
        spaced = any(map(str.isspace, raw[previous - shift : word.start - shift]))
        if spaced or not unicodedata.is_normalized("NFC", text + form):  # glued, they would fuse
            text += " "
        forms.append(form)
        starts.append(len(text))
        text += form
        previous = word.end
    return text, forms, starts
