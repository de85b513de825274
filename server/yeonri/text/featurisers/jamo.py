"""The compact model's input: jamo subwords and syllables. It needs no morphological analysis.

| Table | Columns |
| --- | --- |
| `words` | scheme, is a word, its rows in `chars`, its rows in `subwords` |
| `chars` | syllable, marks, subwords up to the next row's, words up to the next row's |
| `subwords` | token |
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from yeonri.model.compiled import integer, kernel
from yeonri.model.ragged import Array, Ragged
from yeonri.text.featurisers import Featurised
from yeonri.text.subwords import AFTER_SPACE, ALPHABET_LIMIT, ROOT, TOKEN, WIDTH, merge, read_merges, spell
from yeonri.text.tokenized import SPACE, Analyse, Tokenized

TOKENIZER, SYLLABLES = "tokenizer.json", "syllables.json"
UNKNOWN_SYLLABLE, FIRST_KNOWN_SYLLABLE = 1, 2
FOLLOWS_SPACE, STARTS_SUBWORD, ENDS_SUBWORD, STARTS_WORD, ENDS_WORD = (1 << bit for bit in range(5))
LONGEST_PIECE = 32
"""Merging is quadratic, so longer runs of letters are merged in parts."""
_AFTER_SPACE = ord(AFTER_SPACE)


class JamoFeaturiser:
    def __init__(self, folder: Path) -> None:
        self._merges = read_merges(folder / TOKENIZER)
        known = [ord(syllable) for syllable in json.loads((folder / SYLLABLES).read_bytes())]
        self._syllables = np.full(ALPHABET_LIMIT, UNKNOWN_SYLLABLE, np.int32)
        self._syllables[known] = np.arange(len(known)) + FIRST_KNOWN_SYLLABLE

    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised:
        sentences, characters = len(tokenized.texts), len(tokenized.codes)
        words = np.empty((len(tokenized.word_starts) + sentences, 4), np.int32)
        chars = np.empty((characters + sentences, 4), np.int32)
        subwords = np.empty((5 * characters + sentences, 1), np.int32)
        offsets = np.zeros((3, sentences + 1), np.int64)
        places = np.empty(len(chars), np.int64)
        _fill(
            tokenized.codes,
            tokenized.raw_starts,
            tokenized.piece_starts,
            tokenized.word_offsets,
            tokenized.word_starts,
            tokenized.word_ends,
            *self._merges,
            self._syllables,
            words,
            chars,
            subwords,
            offsets,
            places,
        )
        words[:, 0] = scheme
        features = Ragged(
            {"words": words, "chars": chars[: offsets[1, -1]], "subwords": subwords[: offsets[2, -1]]},
            {"words": offsets[0], "chars": offsets[1], "subwords": offsets[2]},
        )
        places = places[: offsets[1, -1]]
        return Featurised(features, offsets[1], places, places + (features.tables["chars"][:, 0] != ROOT))


def load(folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> JamoFeaturiser:
    return JamoFeaturiser(folder)


@kernel
def _fill(
    codes: Array,
    raw_starts: Array,
    piece_starts: Array,
    word_offsets: Array,
    word_starts: Array,
    word_ends: Array,
    alphabet: Array,
    pairs: Array,
    syllables: Array,
    words: Array,
    chars: Array,
    subwords: Array,
    offsets: Array,
    places: Array,
) -> None:
    """Fill the three tables, their `offsets`, and the character that each row of `chars` stands for."""
    symbols = np.empty((4 * LONGEST_PIECE + 1, 4), np.int64)
    bounds = np.empty((LONGEST_PIECE + 1, 1), np.int64)  # each character's first symbol
    word_row = char_row = subword_row = integer(0)
    for sentence in range(len(word_offsets) - 1):
        words[word_row, 1], words[word_row, 2], words[word_row, 3] = 0, 1, 1
        chars[char_row, 0], chars[char_row, 1], chars[char_row, 2], chars[char_row, 3] = ROOT, 0, 1, 1
        subwords[subword_row, 0], places[char_row] = ROOT, 0
        word_row, char_row, subword_row = word_row + 1, char_row + 1, subword_row + 1
        for word in range(word_offsets[sentence], word_offsets[sentence + 1]):
            first_char, first_subword = char_row, subword_row
            start = word_starts[word]
            while start < word_ends[word]:
                start += codes[start] == SPACE
                stop = start + 1
                while stop < min(word_ends[word], start + LONGEST_PIECE):
                    if piece_starts[stop] or codes[stop] == SPACE:
                        break
                    stop += 1
                spaced = start == word_starts[word_offsets[sentence]] or codes[start - 1] == SPACE
                symbols[0, TOKEN] = alphabet[_AFTER_SPACE]
                count, bounds[0, 0] = integer(spaced), 0
                for at in range(start, stop):
                    count = bounds[at - start + 1, 0] = spell(codes[at], alphabet, symbols, count)
                merge(symbols, count, pairs)

                symbol = 0  # the start of the subword that holds the current character's first symbol
                for at in range(start, stop):
                    if at == word_starts[word] or raw_starts[at] != raw_starts[at - 1]:  # a row for each grapheme
                        chars[char_row, 0] = syllables[codes[at]] if codes[at] < ALPHABET_LIMIT else UNKNOWN_SYLLABLE
                        chars[char_row, 1] = STARTS_SUBWORD * (symbol == bounds[at - start, 0])
                        chars[char_row, 1] |= FOLLOWS_SPACE * (spaced and at == start)
                        chars[char_row, 2], chars[char_row, 3], places[char_row] = 0, 0, at
                        char_row += 1
                    while symbol < count and symbol + symbols[symbol, WIDTH] <= bounds[at - start + 1, 0]:
                        subwords[subword_row, 0] = symbols[symbol, TOKEN]
                        subword_row += 1
                        chars[char_row - 1, 2] += 1
                        symbol += symbols[symbol, WIDTH]
                    chars[char_row - 1, 1] |= ENDS_SUBWORD * (symbol == bounds[at - start + 1, 0])
                start = stop
            chars[first_char, 1] |= STARTS_WORD
            chars[char_row - 1, 1] |= ENDS_WORD
            chars[char_row - 1, 3] = 1
            words[word_row, 1], words[word_row, 2] = 1, char_row - first_char
            words[word_row, 3] = subword_row - first_subword
            word_row += 1
        offsets[0, sentence + 1], offsets[1, sentence + 1], offsets[2, sentence + 1] = word_row, char_row, subword_row
