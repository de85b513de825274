"""A batch of sentences as normalised code points and words."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from yeonri.columns import Span
from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array, offsets_of
from yeonri.text.normalise import is_normal, normalise
from yeonri.text.tokenized import SPACE, Tokenized

PERCENT, COMMA, STOP, ZERO, NINE, UNDERSCORE = map(ord, "%,.09_")


def tokenize(spans: Sequence[Span], *, split_punctuation: bool) -> Tokenized:
    """Normalise the sentences and find their words, unless they bring their own (none of which may be blank)."""
    texts = [span.text for span in spans]
    changed = {
        row: normalise(text, [start for start, _ in spans[row].words or ()])
        for row, text in enumerate(texts)
        if not is_normal(text)
    }
    for row, normalised in changed.items():
        texts[row] = normalised.text
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32)
    counts = np.array([len(text) for text in texts], np.int64)
    offsets = offsets_of(counts)
    raw_starts = np.arange(len(codes)) - offsets[:-1].repeat(counts)
    raw_ends = raw_starts + 1
    for row, normalised in changed.items():
        raw_starts[offsets[row] : offsets[row + 1]] = normalised.starts
        raw_ends[offsets[row] : offsets[row + 1]] = normalised.ends

    piece_starts, begins = np.zeros((2, len(codes)), np.bool_)
    _mark_starts(codes, np.strings.isalnum(codes.view("U1")), raw_starts, offsets, piece_starts, begins)
    if split_punctuation:
        begins[:] = piece_starts
    for row, span in enumerate(spans):
        if span.words is not None:
            starts = [start for start, _ in span.words]
            if row in changed:
                starts = [
                    _first_visible(changed[row].text, bisect_left(changed[row].starts, start)) for start in starts
                ]
            own = begins[offsets[row] : offsets[row + 1]]
            own[:] = False
            own[starts] = True

    word_starts = begins.nonzero()[0]
    word_ends = np.append(word_starts[1:], len(codes))[: len(word_starts)]
    word_ends -= codes[word_ends - 1] == SPACE
    word_offsets = word_starts.searchsorted(offsets)
    return Tokenized(texts, codes, offsets, raw_starts, raw_ends, piece_starts, word_offsets, word_starts, word_ends)


def _first_visible(text: str, index: int) -> int:
    return index + (text[index] == " ")


@kernel
def _mark_starts(
    codes: Array, alphanumeric: Array, raw_starts: Array, offsets: Array, pieces: Array, spaced: Array
) -> None:
    """Mark the characters that follow a space, and those that begin a piece.

    A piece is a run of letters, digits, `%` and `_` (with `.` and `,` between digits), a run of full stops, or any
    other grapheme.
    """
    other, letter, stops = 0, 1, 2
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        previous = other
        for at in range(first, stop):
            code = codes[at]
            if code == SPACE or (at > first and raw_starts[at] == raw_starts[at - 1]):
                continue
            kind = stops if code == STOP else other
            if alphanumeric[at] | (code == PERCENT) | (code == UNDERSCORE):
                kind = letter
            elif ((code == STOP) | (code == COMMA)) and first < at < stop - 1:
                kind = letter if ZERO <= codes[at - 1] <= NINE and ZERO <= codes[at + 1] <= NINE else kind
            spaced[at] = at == first or codes[at - 1] == SPACE
            pieces[at] = spaced[at] | (kind == other) | (kind != previous)
            previous = kind
