"""A user's dictionary as the reader takes it: every way that an entry may be written, with its readings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array, offsets_of
from yeonri.morphology.dictionary import Entry
from yeonri.morphology.reader.features import FIRST_SYLLABLE, LAST_SYLLABLE, Rows
from yeonri.morphology.reader.network import Tables
from yeonri.morphology.reader.readings import (
    BEGINS,
    END,
    ENDINGS,
    FIRST_TAG,
    ITSELF,
    NO_READING,
    STEMS,
    STEPS,
    readings_of,
)
from yeonri.morphology.tags import TAG_NUMBERS

FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
RHYMES = 21 * len(FINALS)
_COMPATIBLE = {0x11A7 + at: final for at, final in enumerate(FINALS) if at}
_ENDING_VOWELS = {"아": "어", "았": "었", "였": "었"}
"""Kiwi spells each ending one way."""
WORD, ANALYSED, STEM, ENDING = range(4)
"""The kinds of spelling: a form with a tag, one with its morphemes given, a stem, or a variant of an ending."""

Morpheme = tuple[str, int, int, int]
"""A form, a tag, and where it starts and ends."""


class Spelling(NamedTuple):
    text: str
    """Without spaces."""
    morphemes: Sequence[Morpheme]
    kind: int
    score: float
    spaces: Sequence[int] = ()
    """The characters that a space may come before."""
    goes_on: bool = False
    """Whether its first morpheme began before it."""


class Lexicon(NamedTuple):
    """Spelling i has the rows offsets[i] to offsets[i + 1] of `readings`, whose first rows are the reader's own."""

    readings: Array
    offsets: Array
    may_be_spaced: Array
    """For each row of `readings`."""
    kinds: Array
    scores: Array
    codes: Array
    """For each row of `readings`, its character. Spellings are sorted by these."""


class Matches(NamedTuple):
    """Where spellings occur, in the order of their first rows."""

    starts: Array
    spellings: Array
    edges: Array
    """`OPENS` if no syllable of its word comes before it, plus `CLOSES` if none comes after."""


OPENS, CLOSES = 1, 2
NO_MATCHES = Matches(*np.zeros((3, 0), np.int64))


def lexicon_of(entries: Sequence[Entry], tables: Tables) -> Lexicon:
    conjugations = _Conjugations(tables)
    spellings = sorted((found for entry in entries for found in _spellings(entry, conjugations)), key=lambda s: s.text)
    bounds = offsets_of([len(spelling.text) for spelling in spellings])
    placed = [
        (form, tag, shift + start, shift + end)
        for spelling, shift in zip(spellings, bounds.tolist(), strict=False)
        for form, tag, start, end in spelling.morphemes
    ]
    forms, tags, starts, ends = zip(*placed, strict=True) if placed else ((), (), (), ())
    codes, own = _codes("".join(spelling.text for spelling in spellings)), tables.readings
    fullest = max((sum(len(form) + 1 for form, *_ in s.morphemes) for s in spellings if s.kind != WORD), default=0)
    readings = np.zeros((len(own) + len(codes), max(own.shape[1], STEPS + 1 + fullest)), np.int32)
    readings[: len(own), : own.shape[1]] = own
    if spellings:
        columns = np.array(tags, np.uint8), np.array(starts, np.int32), np.array(ends, np.int32)
        readings[len(own) :] = readings_of(codes, _codes("\n".join(forms) + "\n"), *columns, readings.shape[1])
    offsets, may_be_spaced = bounds + len(own), np.zeros(len(readings), np.bool_)
    for spelling, first in zip(spellings, offsets.tolist(), strict=False):
        for at in spelling.spaces:
            may_be_spaced[first + at] = True
        if spelling.goes_on:
            readings[first, FIRST_TAG] = spelling.morphemes[0][1]
            readings[first, STEPS:] = [*readings[first, STEPS + 1 :], END]
    kinds = np.array([spelling.kind for spelling in spellings], np.int8)
    scores = np.array([spelling.score for spelling in spellings], np.float64).clip(-1e4, 1e4)
    return Lexicon(
        readings, offsets, may_be_spaced, kinds, scores, np.concatenate([np.zeros(len(own), np.int32), codes])
    )


def _codes(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.int32).copy()


def _spellings(entry: Entry, conjugations: "_Conjugations") -> Iterator[Spelling]:
    words = entry.form.split(" ")
    text, spaces = "".join(words), offsets_of([*map(len, words)])[1:-1].tolist() if len(words) > 1 else ()
    given = [(_as_kiwi_spells(form, TAG_NUMBERS[tag]), TAG_NUMBERS[tag]) for form, tag in entry.morphemes]
    form, tag = given[-1]
    if len(text) > 1 and text[-1] == "$" and "/" in entry.analysis and len(given) == 1:
        yield from _variant_endings(form, tag, entry.score, conjugations)
        return
    if len(given) == 1:  # a variant keeps its own spelling, as in Kiwi
        form, morphemes, kind = text, [(text, tag, 0, len(text))], ANALYSED if "/" in entry.analysis else WORD
    else:
        morphemes, kind = _aligned(text, given), ANALYSED
    yield Spelling(text, morphemes, STEM if STEMS[tag] else kind, entry.score, spaces)
    if STEMS[tag]:
        last = len(text) - 1
        for written, ending in conjugations.of(text[last]):
            start = last + len(written) - 1
            stem = (form, tag, morphemes[-1][2], start + 1)
            endings = [(letters, ending_tag, start, start + 1) for letters, ending_tag in ending]
            yield Spelling(text[:last] + written, [*morphemes[:-1], stem, *endings], STEM, entry.score, spaces)
        if text[last] == "르" and last and _final(text[last - 1]) == " ":  # 모르 + 어 is 몰라
            for written, letter in ("라", "어"), ("러", "어"), ("랐", "었"), ("렀", "었"):
                changed = text[: last - 1] + _with_final(text[last - 1], "ㄹ") + written
                for name in ("EC", "EF") if letter == "어" else ("EP",):
                    whole = [*morphemes, (letter, TAG_NUMBERS[name], last, last + 1)]
                    yield Spelling(changed, whole, STEM, entry.score, spaces)


def _as_kiwi_spells(form: str, tag: int) -> str:
    form = form.replace(" ", "")
    if not ENDINGS[tag]:
        return form
    return _ENDING_VOWELS.get(form[0], form[0]).translate(_COMPATIBLE) + form[1:]


def _aligned(text: str, given: Sequence[tuple[str, int]]) -> list[Morpheme]:
    """Each morpheme takes as many characters as it has letters. An ending that is not written shares the one before."""
    morphemes: list[Morpheme] = []
    end = 0
    for number, (form, tag) in enumerate(given, 1):
        changed = bool(morphemes) and morphemes[-1][0][-1] != text[end - 1]
        shares = end == len(text) or (changed and form[0] != text[end] and (form[0] in FINALS or form[0] in "어었이"))
        start = end - shares
        end = len(text) if number == len(given) else min(start + len(form), len(text))
        morphemes.append((form, tag, start, end))
    return morphemes


def _variant_endings(form: str, tag: int, score: float, conjugations: "_Conjugations") -> Iterator[Spelling]:
    """`요$ 욤/EF` lets 욤 be an ending, or close one. `ㅂ니다$ ㅁ다/EF` also closes the syllable before."""
    if form[0] not in FINALS:
        for goes_on in False, True:
            yield Spelling(form, [(form, tag, 0, len(form))], ENDING, score, goes_on=goes_on)
        return
    for letter, stem_tag, goes_on in conjugations.open_stems:
        morphemes = [(letter, stem_tag, 0, 1), (form, tag, 0, len(form))]
        yield Spelling(_with_final(letter, form[0]) + form[1:], morphemes, ENDING, score, goes_on=goes_on)


def _final(character: str) -> str | None:
    return FINALS[(ord(character) - FIRST_SYLLABLE) % len(FINALS)] if "가" <= character <= "힣" else None


def _with_final(syllable: str, final: str) -> str:
    return chr(ord(syllable) - (ord(syllable) - FIRST_SYLLABLE) % len(FINALS) + FINALS.index(final))


Conjugated = tuple[str, tuple[tuple[str, int], ...]]
"""How a stem's last letter is written, and the endings that begin in the last character of that."""


class _Conjugations:
    """How stems fuse with endings, as the reader's own readings have it: 해 is 하 + 어, and 워 ends 덥 + 어."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    @cached_property
    def _fused(self) -> list[tuple[str, str, int, bool, tuple[tuple[str, int], ...]]]:
        """Each syllable that has a stem's letter and is not just that: the letter, tag, whether it goes on, endings."""
        found, tables = [], self._tables
        readings = tables.readings.tolist()
        for code in range(FIRST_SYLLABLE, LAST_SYLLABLE + 1):
            slots = tables.slots[tables.alphabet[code]]
            for reading in (readings[row] for row in slots[slots != NO_READING].tolist()):
                if reading[STEPS + 2] == END and ITSELF in reading[STEPS : STEPS + 2]:
                    continue
                goes_on = reading[FIRST_TAG] != BEGINS
                pieces = [("", reading[FIRST_TAG])] if goes_on else []
                for step in reading[STEPS:]:
                    if step < 0:
                        pieces.append(("", -1 - step))
                    elif step != END:
                        pieces[-1] = pieces[-1][0] + chr(code if step == ITSELF else step), pieces[-1][1]
                if STEMS[pieces[0][1]] and all(ENDINGS[tag] for _, tag in pieces[1:]):
                    found.append((chr(code), *pieces[0], goes_on, tuple(pieces[1:])))
        return found

    @cached_property
    def _by_letter(self) -> dict[str, set[Conjugated]]:
        by_letter = defaultdict(set)
        for written, letter, _, _, endings in self._fused:
            by_letter[letter].add((written, endings))
        return by_letter

    @cached_property
    def open_stems(self) -> list[tuple[str, int, bool]]:
        stems = {(letter, tag, goes_on) for _, letter, tag, goes_on, _ in self._fused if len(letter) == 1}
        return sorted(stem for stem in stems if _final(stem[0]) == " ")

    def of(self, letter: str) -> list[Conjugated]:
        """A letter that ends no known stem behaves as those that rhyme with it do."""
        if (final := _final(letter)) is None:
            return []
        found = set(self._by_letter.get(letter, ()))
        initial, rhyme = divmod(ord(letter) - FIRST_SYLLABLE, RHYMES)
        if not any(endings for _, endings in found):
            for other in range(19):
                for written, endings in self._by_letter.get(chr(FIRST_SYLLABLE + other * RHYMES + rhyme), ()):
                    found.add(
                        (chr(FIRST_SYLLABLE + initial * RHYMES + (ord(written) - FIRST_SYLLABLE) % RHYMES), endings)
                    )
        if final in " ㄹ":
            for jamo, name in ("ㄴ", "ETM"), ("ㄹ", "ETM"), ("ㄴ", "EF"), ("ㄹ", "EF"), ("ㅂ", "EF"):
                found.add((_with_final(letter, jamo), ((jamo, TAG_NUMBERS[name]),)))
        if final == "ㅂ":  # its 우 joins the next syllable
            bare = _with_final(letter, " ")
            found = {(bare + written, endings) for written, endings in self._by_letter.get("", ())}
        return sorted(found)


def matches_in(lexicon: Lexicon, codes: Array, rows: Rows) -> Matches:
    if len(lexicon.kinds) == 0:
        return NO_MATCHES
    letters = codes[rows.characters]
    found = _matches(letters, rows.spaced, rows.offsets, lexicon.codes, lexicon.offsets, lexicon.may_be_spaced)
    return Matches(*np.ascontiguousarray(found.T))


@kernel
def _matches(letters: Array, spaced: Array, offsets: Array, codes: Array, bounds: Array, may_be_spaced: Array) -> Array:
    """A row for each match. The sorted spellings are searched as a trie, a character at a time."""
    found, count = np.empty((16, 3), np.int64), 0
    for sentence in range(len(offsets) - 1):
        for start in range(offsets[sentence], offsets[sentence + 1]):
            low, high = 0, len(bounds) - 1
            for depth in range(offsets[sentence + 1] - start):
                for upper in range(2):
                    left, right = low, high
                    while left < right:
                        middle = (left + right) // 2
                        if codes[bounds[middle] + depth] < letters[start + depth] + upper:
                            left = middle + 1
                        else:
                            right = middle
                    low, high = (low, left) if upper else (left, high)
                while low < high and bounds[low + 1] - bounds[low] == depth + 1:
                    fits = True
                    for at in range(1, depth + 1):
                        fits &= may_be_spaced[bounds[low] + at] or not spaced[start + at]
                    if count == len(found):
                        full, found = found, np.empty((2 * count, 3), np.int64)
                        for row in range(count):
                            for column in range(3):
                                found[row, column] = full[row, column]
                    end = start + depth + 1
                    opens = spaced[start] or not FIRST_SYLLABLE <= letters[start - 1] <= LAST_SYLLABLE
                    closes = end == len(letters) or spaced[end] or not FIRST_SYLLABLE <= letters[end] <= LAST_SYLLABLE
                    found[count, 0], found[count, 1], found[count, 2] = start, low, OPENS * opens + CLOSES * closes
                    count += fits
                    low += 1
                if low == high:
                    break
    return found[:count]
