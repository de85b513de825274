"""Morphemes from the reader."""

from functools import cache, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from yeonri.columns import Labels, Strings
from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.reader.choosing import choose
from yeonri.morphology.reader.entries import Lexicon, lexicon_of, matches_in
from yeonri.morphology.reader.features import FIRST_SYLLABLE, LAST_SYLLABLE, rows_of
from yeonri.morphology.reader.network import shared_reader
from yeonri.morphology.reader.readings import BEGINS, END, FIRST_TAG, ITSELF, LINE_FEED, STEPS
from yeonri.morphology.tags import TAG_NUMBERS, TAGS, tag_by_script
from yeonri.text.tokenized import Morphemes, Tokenized

_lexicons: WeakKeyDictionary[UserDictionary, Lexicon] = WeakKeyDictionary()


@cache
def _plain_lexicon() -> Lexicon:
    return lexicon_of((), shared_reader().tables)


def shared_lexicon(dictionary: UserDictionary | None) -> Lexicon:
    """Built once for spacing and morphemes both. Threads that race to build it get equal ones."""
    if dictionary is None:
        return _plain_lexicon()
    if (lexicon := _lexicons.get(dictionary)) is None:
        lexicon = _lexicons[dictionary] = lexicon_of(dictionary.entries, shared_reader().tables)
    return lexicon


class ReaderAnalyser:
    """The reader, loaded when first needed. It holds no state, so threads and forked processes may share it."""

    def __init__(self, dictionary: UserDictionary | None = None) -> None:
        self.dictionary = dictionary

    def analyse(self, tokenized: Tokenized) -> Morphemes:
        reader, lexicon = shared_reader(), shared_lexicon(self.dictionary)
        codes, bounds = tokenized.codes, tokenized.char_offsets
        rows = rows_of(codes, bounds[:-1], bounds[1:], reader.tables.alphabet)
        matches, chosen = matches_in(lexicon, codes, rows), np.empty(len(rows.numbers), np.int32)
        for base, scores in reader.scores(rows):
            choose(scores, base, rows.numbers, rows.spaced, reader.tables.slots, lexicon, matches, chosen)
        opens = _opens(rows.spaced, rows.characters, tokenized.word_starts)
        forms, tags, starts, ends, cut = spell(
            chosen, lexicon.readings, opens, rows.characters, codes, tokenized.raw_starts
        )
        if len(cut):  # the parts of an address, say, where punctuation is split off
            outer = codes[starts[cut]].tolist(), codes[ends[cut] - 1].tolist()
            tags[cut] = [*map(_tag_of_part, tags[cut].tolist(), *outer)]
        return Morphemes(Strings(str(forms.data, "utf-32-le")), Labels(tags, TAGS), starts, ends)


@lru_cache(maxsize=1 << 12)
def _tag_of_part(tag: int, first: int, last: int) -> int:
    """By its first and last characters. Korean keeps the tag of what it was cut from; the rest goes by its script."""
    is_korean = any(FIRST_SYLLABLE <= code <= LAST_SYLLABLE for code in (first, last))
    return tag if is_korean and TAGS[tag][0] != "S" else TAG_NUMBERS[tag_by_script(chr(first))]


@kernel
def _opens(spaced: Array, characters: Array, word_starts: Array) -> Array:
    """For each row, whether a morpheme must begin there: after a space, and where a word does."""
    opens, word = np.empty(len(spaced), np.bool_), 0
    for row in range(len(spaced)):
        while word < len(word_starts) - 1 and word_starts[word] < characters[row]:
            word += 1
        opens[row] = spaced[row] or word_starts[word] == characters[row]
    return opens


@kernel
def spell(
    chosen: Array, readings: Array, opens: Array, characters: Array, codes: Array, raw_starts: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """The morphemes that the readings make: their forms, each with a line feed, and their tags, starts and ends.

    Last come the numbers of those that are parts of one which the edge of a word cut.
    """
    room = 0
    for reading in chosen:
        room += 2
        for column in range(STEPS + 2, readings.shape[1]):
            if readings[reading, column] == END:
                break
            room += 1
    room += 2 * len(chosen)
    forms, tags = np.empty(room + 1, np.int32), np.empty(room, np.uint8)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    cut, letters, count, cuts = np.empty(2 * len(chosen), np.int64), 0, 0, 0
    for row in range(len(chosen)):
        reading, at = readings[chosen[row]], characters[row]
        column, goes_on = STEPS, reading[FIRST_TAG] != BEGINS
        if goes_on and opens[row]:
            cut[cuts], cut[cuts + 1] = count - 1, count
            cuts += 2
            column -= 1
        elif goes_on:
            ends[count - 1] = at + 1
        elif not opens[row] and raw_starts[at] == raw_starts[at - 1] and reading[STEPS + 2] == END:  # one grapheme
            ends[count - 1] = at + 1
            column += 1
        while column < len(reading) and (column < STEPS or reading[column] != END):
            move = reading[column] if column >= STEPS else -1 - reading[FIRST_TAG]
            if move < 0:
                forms[letters] = LINE_FEED
                letters += 1
                tags[count], starts[count], ends[count] = -1 - move, at, at + 1
                count += 1
                if column < STEPS and reading[STEPS] <= END:  # what is cut off has no letter of its own
                    forms[letters] = codes[at]
                    letters += 1
            else:
                forms[letters] = codes[at] if move == ITSELF else move
                letters += 1
            column += 1
    forms[letters] = LINE_FEED
    return forms[1 : letters + 1], tags[:count], starts[:count], ends[:count], cut[:cuts]
