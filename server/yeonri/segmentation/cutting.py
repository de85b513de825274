"""Cutting up a sentence that is over the limits."""

import re
from collections.abc import Iterator
from itertools import islice

import regex

from yeonri.options import MAX_CHARACTERS, MAX_WORDS

PIECE_WORDS = 128
PIECE_CHARACTERS = 1024
"""Well under the limits, since decoding time grows faster than length and long trees are mostly wrong."""

# No scheme finds more words in a text than this does.
_word = re.compile(r"\w+|\S")
# The last place of each kind, best kind first: a line or clause, a space, a word, a grapheme.
_PLACES = [
    regex.compile(pattern, regex.REVERSE)
    for pattern in (r"(?:[\n,;.]|[고며면서나데만])\s", r"\s", r"[^\w\p{M}\p{So}\p{Sk}\p{Cf}](?=\w)")
]
_grapheme = regex.compile(r"\X")


def fits(text: str) -> bool:
    return len(text) <= MAX_WORDS or (len(text) <= MAX_CHARACTERS and len(_word.findall(text)) <= MAX_WORDS)


def was_cut(sentence: str) -> bool:
    """Whether it ends in a run with no space that is so long that only `cuts` can have ended it."""
    return (
        len(sentence) >= PIECE_WORDS // 2
        and sentence[-1] not in ".?!요다"
        and len(sentence[-PIECE_WORDS // 2 :].split()) == 1
    )


def cuts(text: str) -> Iterator[int]:
    """Where each piece but the first starts."""
    start = 0
    while True:
        stop = start + PIECE_CHARACTERS
        if extra := next(islice(_word.finditer(text, start, stop), PIECE_WORDS, None), None):
            stop = extra.start()
        if stop >= len(text):
            return
        middle = (start + stop) // 2
        found = next(filter(None, (place.search(text, middle, stop) for place in _PLACES)), None)
        if found:
            start = found.end()
        else:
            last = [match.start() for match in _grapheme.finditer(text, start, stop + 1)][-1]
            start = last if last > start else stop
        yield start
