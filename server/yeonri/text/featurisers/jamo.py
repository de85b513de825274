"""The compact model's input: jamo subwords and syllables. It needs no morphological analysis.

It makes `words`, `chars` and `subwords`: see `layout`.
"""

import json
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from yeonri.model.compiled import integer, kernel, step
from yeonri.model.ragged import Array, Ragged
from yeonri.text.featurisers import Featurised
from yeonri.text.featurisers.layout import ITEM, JAMO_CHAR, JAMO_WORD
from yeonri.text.subwords import AFTER_SPACE, ALPHABET_LIMIT, ROOT, TOKEN, WIDTH, merge, read_merges, spell
from yeonri.text.tokenized import SPACE, Analyse, Tokenized

TOKENIZER, SYLLABLES = "tokenizer.json", "syllables.json"
UNKNOWN_SYLLABLE, FIRST_KNOWN_SYLLABLE = 1, 2
FOLLOWS_SPACE, STARTS_SUBWORD, ENDS_SUBWORD, STARTS_WORD, ENDS_WORD = (1 << bit for bit in range(5))
LONGEST_RUN = 32
"""Merging is quadratic, so longer runs of letters are merged in parts."""
_AFTER_SPACE = ord(AFTER_SPACE)
_Arrays = tuple[Array, ...]
"""A named tuple crosses into a kernel far more slowly than a plain one, so these get their names inside."""


class _Vocabulary(NamedTuple):
    alphabet: Array
    pairs: Array
    """As in `Merges`."""
    syllables: Array
    """The number of each code point."""


class _Text(NamedTuple):
    """As in `Tokenized`."""

    codes: Array
    raw_starts: Array
    piece_starts: Array
    word_offsets: Array
    word_starts: Array
    word_ends: Array


_text_of = attrgetter(*_Text._fields)


class _Tables(NamedTuple):
    words: Array
    chars: Array
    subwords: Array
    places: Array
    """The character that each row of `chars` stands for."""


class JamoFeaturiser:
    def __init__(self, folder: Path) -> None:
        known = [ord(syllable) for syllable in json.loads((folder / SYLLABLES).read_bytes())]
        syllables = np.full(ALPHABET_LIMIT, UNKNOWN_SYLLABLE, np.int32)
        syllables[known] = np.arange(len(known)) + FIRST_KNOWN_SYLLABLE
        self._vocabulary = *read_merges(folder / TOKENIZER), syllables

    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised:
        sentences, characters = len(tokenized.texts), len(tokenized.codes)
        words, chars, subwords, places = tables = (
            np.zeros((len(tokenized.word_starts) + sentences, len(JAMO_WORD)), np.int32),
            np.zeros((characters + sentences, len(JAMO_CHAR)), np.int32),
            np.empty((5 * characters + sentences, 1), np.int32),
            np.zeros(characters + sentences, np.int64),
        )
        char_offsets, subword_offsets = np.zeros((2, sentences + 1), np.int64)
        _fill(_text_of(tokenized), self._vocabulary, tables, char_offsets, subword_offsets)
        words[:, JAMO_WORD.scheme] = scheme
        chars, places = chars[: char_offsets[-1]], places[: char_offsets[-1]]
        word_offsets = tokenized.word_offsets + np.arange(sentences + 1)
        features = Ragged(
            {"words": words, "chars": chars, "subwords": subwords[: subword_offsets[-1]]},
            {"words": word_offsets, "chars": char_offsets, "subwords": subword_offsets},
        )
        return Featurised(features, char_offsets, places, places + (chars[:, JAMO_CHAR.syllable] != ROOT))


def load(folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> JamoFeaturiser:
    return JamoFeaturiser(folder)


@kernel
def _fill(sentences: _Arrays, known: _Arrays, empty: _Arrays, char_offsets: Array, subword_offsets: Array) -> None:
    """Fill the tables, which start as zeros, and their offsets. `layout` has the result for 비가 온다."""
    text, vocabulary, tables = _Text(*sentences), _Vocabulary(*known), _Tables(*empty)
    words, chars = tables.words, tables.chars
    symbols = np.empty((4 * LONGEST_RUN + 1, 4), np.int64)
    bounds = np.empty(LONGEST_RUN + 1, np.int64)
    char_row = subword_row = integer(0)
    for sentence in range(len(text.word_offsets) - 1):
        first_word = text.word_offsets[sentence]
        words[first_word + sentence, JAMO_WORD.chars] = words[first_word + sentence, JAMO_WORD.subwords] = 1
        chars[char_row, JAMO_CHAR.subword_steps] = chars[char_row, JAMO_CHAR.word_steps] = 1
        tables.subwords[subword_row, ITEM] = ROOT
        char_row, subword_row = char_row + 1, subword_row + 1
        for word in range(first_word, text.word_offsets[sentence + 1]):
            first_char, first_subword = char_row, subword_row
            start = text.word_starts[word]
            while start < text.word_ends[word]:
                start += text.codes[start] == SPACE
                spaced = start == text.word_starts[first_word] or text.codes[start - 1] == SPACE
                run = _Run(start, _run_end(text, start, text.word_ends[word]), spaced, char_row == first_char)
                _find_subwords(text.codes, run, vocabulary, symbols, bounds)
                char_row, subword_row = _add_rows(text, run, vocabulary, symbols, bounds, tables, char_row, subword_row)
                start = run.stop
            chars[first_char, JAMO_CHAR.marks] |= STARTS_WORD
            chars[char_row - 1, JAMO_CHAR.marks] |= ENDS_WORD
            chars[char_row - 1, JAMO_CHAR.word_steps] = words[word + sentence + 1, JAMO_WORD.is_word] = 1
            words[word + sentence + 1, JAMO_WORD.chars] = char_row - first_char
            words[word + sentence + 1, JAMO_WORD.subwords] = subword_row - first_subword
        char_offsets[sentence + 1], subword_offsets[sentence + 1] = char_row, subword_row


class _Run(NamedTuple):
    """Characters that no subword reaches out of: the word 온다. has the runs 온다 and the full stop."""

    start: int
    stop: int
    follows_space: bool
    starts_word: bool


@step
def _run_end(text: _Text, start: int, word_end: int) -> int:
    stop = start + 1
    while stop < min(word_end, start + LONGEST_RUN) and not text.piece_starts[stop] and text.codes[stop] != SPACE:
        stop += 1
    return stop


@step
def _find_subwords(codes: Array, run: _Run, vocabulary: _Vocabulary, symbols: Array, bounds: Array) -> None:
    """Spell and merge a run in `symbols`. `bounds` gets each character's first symbol: [0, 4, 7] for ▁온다."""
    symbols[0, TOKEN] = vocabulary.alphabet[_AFTER_SPACE]
    count, bounds[0] = integer(run.follows_space), 0
    for at in range(run.start, run.stop):
        count = bounds[at - run.start + 1] = spell(codes[at], vocabulary.alphabet, symbols, count)
    merge(symbols, count, vocabulary.pairs)


@step
def _add_rows(
    text: _Text,
    run: _Run,
    vocabulary: _Vocabulary,
    symbols: Array,
    bounds: Array,
    tables: _Tables,
    char_row: int,
    subword_row: int,
) -> tuple[int, int]:
    """Append a row for each of a run's graphemes and subwords. Returns the next free row of each table."""
    chars, count = tables.chars, bounds[run.stop - run.start]
    symbol = 0  # the start of the subword that holds the current character's first symbol
    for at in range(run.start, run.stop):
        code, first, stop = text.codes[at], bounds[at - run.start], bounds[at - run.start + 1]
        if (at == run.start and run.starts_word) or text.raw_starts[at] != text.raw_starts[at - 1]:
            known = code < ALPHABET_LIMIT
            chars[char_row, JAMO_CHAR.syllable] = vocabulary.syllables[code] if known else UNKNOWN_SYLLABLE
            chars[char_row, JAMO_CHAR.marks] = STARTS_SUBWORD * (symbol == first)
            chars[char_row, JAMO_CHAR.marks] |= FOLLOWS_SPACE * (run.follows_space and at == run.start)
            tables.places[char_row] = at
            char_row += 1
        while symbol < count and symbol + symbols[symbol, WIDTH] <= stop:
            tables.subwords[subword_row, ITEM] = symbols[symbol, TOKEN]
            subword_row += 1
            chars[char_row - 1, JAMO_CHAR.subword_steps] += 1
            symbol += symbols[symbol, WIDTH]
        chars[char_row - 1, JAMO_CHAR.marks] |= ENDS_SUBWORD * (symbol == stop)
    return char_row, subword_row
