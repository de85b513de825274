"""The reader's alphabet and the readings of each character, learnt from analysed text."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from yeonri.model.ragged import Array
from yeonri.morphology.reader.features import FIRST_SYLLABLE, LAST_PLANE
from yeonri.morphology.reader.readings import BEGINS, END, FIRST_TAG, ITSELF, LAST_TAG, NO_READING, STEPS, readings_of
from yeonri.morphology.tags import TAG_NUMBERS
from yeonri.training.reader.labelling import Analysed

SYLLABLES, FINALS = 11172, 28
KINDS = {"han": "SH", "letter": "SL", "digit": "SN", "bracket": "SS", "symbol": "SW"}
"""Rare characters are known only by their kind, which always allows this tag. Rare syllables go by their finals."""
OPEN_TAGS = ("NNG", "NNP", "VV", "VA", "MAG", "IC", "XR")
"""Any syllable may be a part of a morpheme of these."""
LEAST_CHARACTER, LEAST_READING = 8, 3
"""How often they must occur."""
WIDTH = 12
_MIXERS = np.random.default_rng(0).integers(1 << 62, size=WIDTH + 1)

Reading = tuple[int, ...]


class Inventory(NamedTuple):
    alphabet: Array
    """The number of each code point."""
    parts: Array
    """For each number, rows of one table of embeddings: its own, and those of its jamo or its kind."""
    readings: Array
    slots: Array
    """slots[number, slot] is a row of `readings`, or `NO_READING`."""

    def slots_of(self, numbers: Array, readings: Array) -> Array:
        """The slot of each character's reading, or `NO_READING`."""
        owners, slots = np.nonzero(self.slots != NO_READING)
        known = _keys(owners, self.readings[self.slots[owners, slots]])
        order, keys = known.argsort(), _keys(numbers, readings)
        found = order[known[order].searchsorted(keys).clip(max=len(known) - 1)]
        return np.where(known[found] == keys, slots[found], NO_READING)


def _keys(numbers: Array, readings: Array) -> Array:
    return readings @ _MIXERS[:-1] + numbers * _MIXERS[-1]


def readings_in(analysed: Analysed) -> Array:
    return readings_of(analysed.codes, analysed.forms, analysed.tags, analysed.starts, analysed.ends, WIDTH)


def learn(shards: Iterable[Analysed], slots: int) -> Inventory:
    """The last of the `slots` stays free, for spaces."""
    counts: Counter[tuple[int, Reading]] = Counter()
    for shard in shards:
        readings = readings_in(shard)
        _, firsts, times = np.unique(_keys(shard.codes, readings), return_index=True, return_counts=True)
        for code, reading, count in zip(
            *(a.tolist() for a in (shard.codes[firsts], readings[firsts], times)), strict=True
        ):
            if any(reading):
                counts[min(code, LAST_PLANE), tuple(reading)] += count
    totals: Counter[int] = Counter()
    for (code, _), count in counts.items():
        totals[code] += count
    common = sorted(code for code, count in totals.items() if count >= LEAST_CHARACTER and _kind(code) != "han")
    alphabet, parts = _alphabet(common)

    seen: Counter[tuple[int, Reading]] = Counter()
    for (code, reading), count in counts.items():
        if totals[code] >= LEAST_CHARACTER or max(reading[STEPS:]) == ITSELF:  # rare ones share no spellings
            seen[int(alphabet[code]), reading] += count
    seen = Counter({key: count for key, count in seen.items() if count >= LEAST_READING})
    codes, numbers = np.unique(alphabet, return_index=True)[::-1]
    for number, code in zip(numbers.tolist(), codes.tolist(), strict=True):
        for tag in OPEN_TAGS if _is_syllable(code) else (KINDS[_kind(code)],):
            for begins in (True, False):
                seen[number, plain(TAG_NUMBERS[tag], begins)] += 1 << 40  # so that they find a slot first
    return Inventory(alphabet, parts, *_in_slots(seen, len(parts), slots))


def plain(tag: int, begins: bool) -> Reading:
    """The reading of a character that is one letter of one morpheme."""
    row = (BEGINS, tag, -1 - tag, ITSELF) if begins else (tag, tag, ITSELF)
    return row + (END,) * (WIDTH - len(row))


def _is_syllable(code: int) -> bool:
    return 0 <= code - FIRST_SYLLABLE < SYLLABLES


def _kind(code: int) -> str:
    character = chr(code)
    if "\u3400" <= character <= "\u9fff" or "\uf900" <= character <= "\ufaff" or code == LAST_PLANE:
        return "han"
    category = unicodedata.category(character)
    if category in ("Ps", "Pe", "Pi", "Pf"):
        return "bracket"
    return "letter" if category[0] == "L" else "digit" if category == "Nd" else "symbol"


def _alphabet(common: list[int]) -> tuple[Array, Array]:
    """Number 0 is the edge of a sentence. Then come the kinds, the finals and the common characters."""
    kinds = {kind: number for number, kind in enumerate(KINDS, 1)}
    first_final = 1 + len(kinds)
    shared = np.array([kinds[_kind(code)] for code in range(LAST_PLANE + 1)], np.int16)
    shared[FIRST_SYLLABLE : FIRST_SYLLABLE + SYLLABLES] = first_final + np.arange(SYLLABLES) % FINALS
    alphabet = shared.copy()
    alphabet[common] = first_final + FINALS + np.arange(len(common))
    size = first_final + FINALS + len(common)
    parts = np.zeros((size, 4), np.int64)
    parts[:, 0] = np.arange(size)
    for code in common:
        initial, vowel = divmod((code - FIRST_SYLLABLE) // FINALS, 21)
        parts[alphabet[code], 1:] = (
            shared[code],
            *((size + vowel, size + 21 + initial) if _is_syllable(code) else (0, 0)),
        )
    return alphabet, parts


def _in_slots(seen: Counter[tuple[int, Reading]], numbers: int, slots: int) -> tuple[Array, Array]:
    """Readings with the same tags get the same slot on every character where they can, the commonest first."""
    alike: defaultdict[tuple[object, ...], list[tuple[int, Reading]]] = defaultdict(list)
    ranks: Counter[tuple[object, ...]] = Counter()
    for (number, reading), _ in seen.most_common():
        is_plain = reading == plain(reading[LAST_TAG], reading[FIRST_TAG] == BEGINS)
        shape = (is_plain, reading[FIRST_TAG], *(step for step in reading[STEPS:] if step < 0))
        alike[*shape, ranks[number, shape]].append((number, reading))
        ranks[number, shape] += 1
    rows = {reading: row for row, reading in enumerate(sorted({reading for _, reading in seen}))}
    table = np.full((numbers, slots), NO_READING, np.int16)
    load = np.zeros(slots - 1)
    for members in sorted(alike.values(), key=lambda members: -sum(seen[member] for member in members)):
        taken = table[[number for number, _ in members], :-1] != NO_READING
        times = np.array([seen[member] for member in members], np.float64)
        best_first = np.lexsort((load, times @ taken))
        for (number, reading), count, full in zip(members, times, taken, strict=True):
            for slot in best_first[~full[best_first]][:1]:
                table[number, slot] = rows[reading]
                load[slot] += count
    return np.array(list(rows), np.int32), table
