"""Writing CoNLL-U: a sentence as a new block, or a new parse into the block that it came from."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable

from yeonri.document import Sentence, Word
from yeonri.formats.conllu.fields import (
    FORM,
    ID,
    LEMMA,
    LENGTHS,
    MISC,
    MISC_NAMES,
    NO_SPACE,
    PLACES,
    WHOLE_LEMMA,
    WIDTH,
    XPOS,
)
from yeonri.formats.conllu.reading import Block, locate, read_entry
from yeonri.formats.validity import OUTER_SUBJECT, auxiliary_lemma, outer_subjects

# What would break a line or command a terminal. Joiners and variation selectors stay: emoji need them.
_unsafe = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render(sentence: Sentence, sentence_id: str | None = None, comments: Iterable[str] = ()) -> str:
    """The sentence's block, with the blank line that ends it, or nothing if the sentence was refused.

    The id defaults to the sentence's offset, which is unique within a document.
    """
    words = sentence.words
    if not words:
        return ""
    text, forms, starts = _spell(sentence)
    lines = [*comments, f"# sent_id = {sentence.start if sentence_id is None else sentence_id}", f"# text = {text}"]
    lines += _entity_comment(sentence, starts) + _decoder_comments(sentence)
    outer = outer_subjects(words)
    for word, form, start, following in zip(words, forms, starts, [*starts[1:], None], strict=True):
        fields = ["_"] * WIDTH
        fields[ID], fields[FORM] = str(word.id), form
        _annotate(fields, word, [NO_SPACE] * (start + len(form) == following) + [OUTER_SUBJECT] * (word.id in outer))
        lines.append("\t".join(fields))
    return _join(lines)


def render_into(block: Block, sentence: Sentence, sentence_id: str) -> str:
    """The block that `span_of` read, with what was predicted in place of what it had. The rest is kept."""
    words = sentence.words
    if not words:
        return ""
    entry, parsed = read_entry(block), words[0].head is not None
    stale = [*MISC_NAMES.values(), "Subject"] * parsed + [LENGTHS, WHOLE_LEMMA] * bool(words[0].morphemes)
    rows = [[field.strip() or "_" for field in fields[:WIDTH]] for fields in block.rows]
    outer = outer_subjects(words)
    for word, row in zip(words, entry.rows, strict=True):
        kept = [item for item in rows[row][MISC].split("|") if item.partition("=")[0].strip() not in ("_", *stale)]
        _annotate(rows[row], word, kept + [OUTER_SUBJECT] * (word.id in outer))

    replaced = ["entities"] * bool(sentence._columns.entity_counts) + ["rounds", "converged"] * parsed
    comments = [line.rstrip() for line in block.comments if line[1:].partition("=")[0].strip() not in replaced]
    if "sent_id" not in entry.comments:
        comments.append(f"# sent_id = {sentence_id}")
    text, forms, starts = _spell(sentence)
    if "text" not in entry.comments:
        comments.append(f"# text = {text}")
    else:
        located = locate(forms, unicodedata.normalize("NFC", _unsafe.sub("", entry.comments["text"])))
        starts = [start for start, _ in located.words or ()] if located else []
    comments += (_entity_comment(sentence, starts) if starts else []) + _decoder_comments(sentence)
    return _join([_unsafe.sub("", line) for line in (*comments, *map("\t".join, rows))])


def _join(lines: list[str]) -> str:
    """The validator takes a replacement character for a broken file, so a box stands in for it."""
    return unicodedata.normalize("NFC", "\n".join(lines)).replace("\ufffd", "□") + "\n\n"


def _annotate(fields: list[str], word: Word, misc: list[str]) -> None:
    """Write what is known about the word into its row. MISC becomes `misc` and what has no field of its own."""
    for name, place in PLACES.items():
        if (value := getattr(word, name)) is not None:
            fields[place] = str(value)
    for name, title in MISC_NAMES.items():
        value = getattr(word, name)
        if value is not None and value is not True:  # a yes goes without saying
            misc.append(f"{title}={'No' if value is False else f'{value:.3f}' if isinstance(value, float) else value}")
    if morphemes := word.morphemes:
        fields[LEMMA] = "+".join([morpheme.form for morpheme in morphemes])
        fields[XPOS] = "+".join([morpheme.tag for morpheme in morphemes])
        if 1 < len(morphemes) <= fields[LEMMA].count("+"):
            misc.append(f"{LENGTHS}={','.join(str(len(morpheme.form)) for morpheme in morphemes)}")
        if (stem := auxiliary_lemma(word)) and stem != fields[LEMMA] and "|" not in fields[LEMMA]:
            misc.append(f"{WHOLE_LEMMA}={fields[LEMMA]}")
            fields[LEMMA] = stem
    fields[MISC] = "|".join(misc) or "_"


def _decoder_comments(sentence: Sentence) -> list[str]:
    """Only where two parsers were reconciled, and so `Agreed` means something."""
    if not sentence.rounds:
        return []
    return [f"# rounds = {sentence.rounds}"] + ["# converged = no"] * (not sentence.converged)


def _entity_comment(sentence: Sentence, starts: list[int]) -> list[str]:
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
