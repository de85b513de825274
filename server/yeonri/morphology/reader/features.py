"""What the reader sees of each character. Training and parsing share it.

The reader has a row for every character but the spaces, so a word looks the same whether or not it is run on to its
neighbours. 비가 온다 has four rows, of which the first and third are `spaced`.
"""

from typing import NamedTuple

import numpy as np

from yeonri.model.compiled import integer, kernel, step
from yeonri.model.ragged import Array
from yeonri.text.tokenized import SPACE

TABLES = ("characters", "places", "pairs", "triples")
"""The embedding tables, in the order of the columns of `lookups`."""
CHARACTER, PLACE, PAIR, TRIPLE = range(4)
FARTHEST = 6
"""A character's place counts the characters to each end of its word, up to this many."""
PLACES = (FARTHEST + 1) ** 2 * 4

REACHES = (1, 2, 0, 4)
"""How far to either side a layer may look. 0 stands for the first characters of the neighbouring words."""
LONGEST_HOP = 8
CUES = 6
"""How many hashed cues the linear test for a missing space adds up."""
EDGE = 0
"""The number of what lies beyond a sentence."""
LAST_PLANE = 0x1FFFF
"""Code points above it share its number."""
FIRST_SYLLABLE, LAST_SYLLABLE = map(ord, "가힣")
STRAIGHT_QUOTE, OPENING_QUOTE = map(ord, '"“')
"""At the start of a word the first is read as the second, after which no particle can come."""


class Rows(NamedTuple):
    numbers: Array
    """Each character's number in the reader's alphabet."""
    spaced: Array
    """Whether a space or the start of its sentence comes before it."""
    offsets: Array
    """Sentence i is rows offsets[i] to offsets[i + 1]."""
    characters: Array
    """Where each row is in the codes that it came from."""


def rows_of(codes: Array, starts: Array, ends: Array, alphabet: Array) -> Rows:
    """The rows of the sentences codes[starts[i]:ends[i]]. `alphabet` numbers the code points."""
    return Rows(*_rows(codes, starts, ends, alphabet))


@kernel
def _rows(codes: Array, starts: Array, ends: Array, alphabet: Array) -> tuple[Array, Array, Array, Array]:
    room = 0
    for sentence in range(len(starts)):
        room += ends[sentence] - starts[sentence]
    numbers, spaced, characters = np.empty(room, np.int32), np.empty(room, np.bool_), np.empty(room, np.int64)
    offsets, row = np.zeros(len(starts) + 1, np.int64), 0
    for sentence in range(len(starts)):
        after_space = True
        for at in range(starts[sentence], ends[sentence]):
            code = OPENING_QUOTE if after_space and codes[at] == STRAIGHT_QUOTE else min(codes[at], LAST_PLANE)
            numbers[row], spaced[row], characters[row] = alphabet[code], after_space, at
            after_space = codes[at] == SPACE
            row += not after_space
        offsets[sentence + 1] = row
    return numbers[:row], spaced[:row], offsets, characters[:row]


@step
def _hashed(kind: int, first: int, second: int, third: int, size: int) -> int:
    """A row of a table of `size` rows, by Fibonacci hashing."""
    key = np.uint64((((kind << 16 | first) << 16) | second) << 16 | third) * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return integer(((key >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32))


@kernel
def look_around(numbers: Array, spaced: Array, offsets: Array, pairs: int, triples: int) -> tuple[Array, Array]:
    """For the rows from offsets[0] to offsets[-1]: what each looks up in `TABLES`, and whom it sees.

    neighbours[k, row] is the row on the left, the row itself and the row on the right at `REACHES[k]`, counted from
    offsets[0]. They stop at the ends of the sentence, so that nothing depends on the batch.
    """
    base = offsets[0]
    lookups = np.empty((offsets[-1] - base, len(TABLES)), np.int32)
    neighbours = np.empty((len(REACHES), len(lookups), 3), np.int32)
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        previous = word = following = first
        for at in range(first, stop):
            if at == following:
                previous, word, following = word, at, at + 1
                while following < stop and not spaced[following]:
                    following += 1
            row, number = at - base, integer(numbers[at])
            before = integer(numbers[at - 1] if at > first else EDGE)
            after = integer(numbers[at + 1] if at + 1 < stop else EDGE)
            place = min(at - word, FARTHEST) * (FARTHEST + 1) + min(following - 1 - at, FARTHEST)
            lookups[row, CHARACTER] = number
            lookups[row, PLACE] = 4 * place + 2 * (word == first) + (following == stop)
            lookups[row, PAIR] = _hashed(integer(0), integer(0), number, after, pairs)
            lookups[row, TRIPLE] = _hashed(integer(1), before, number, after, triples)
            for kind in range(len(REACHES)):
                reach = REACHES[kind]
                left = at - reach if reach else max(previous, at - LONGEST_HOP)
                right = at + reach if reach else min(following, at + LONGEST_HOP)
                neighbours[kind, row, 0] = max(left, first) - base
                neighbours[kind, row, 1] = row
                neighbours[kind, row, 2] = min(right, stop - 1) - base
    return lookups, neighbours


@kernel
def cues_of(numbers: Array, spaced: Array, size: int) -> Array:
    """For each row that is not `spaced`, its cues to a missing space before it: rows of a table of `size` weights.

    They are runs of the two characters on either side, within the word.
    """
    cues = np.zeros((len(numbers), CUES), np.int32)
    none, word = integer(EDGE), 0
    for at in range(len(numbers)):
        if spaced[at]:
            word = at
            continue
        following = at + 1
        while following < min(len(numbers), at + FARTHEST) and not spaced[following]:
            following += 1
        second_last = integer(numbers[at - 2] if at - word > 1 else EDGE)
        last, number = integer(numbers[at - 1]), integer(numbers[at])
        after = integer(numbers[at + 1] if following > at + 1 else EDGE)
        cues[at, 0] = _hashed(integer(0), min(at - word, FARTHEST), following - at, none, size)
        cues[at, 1] = _hashed(integer(1), second_last, last, none, size)
        cues[at, 2] = _hashed(integer(2), last, number, none, size)
        cues[at, 3] = _hashed(integer(3), number, after, none, size)
        cues[at, 4] = _hashed(integer(4), second_last, last, number, size)
        cues[at, 5] = _hashed(integer(5), last, number, after, size)
    return cues
