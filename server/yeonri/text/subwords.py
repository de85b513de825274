"""Byte-pair encoding over jamo. `tokenizers` learns the merges, and a compiled loop applies them."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yeonri.model.compiled import step
from yeonri.model.ragged import Array

SPECIAL_TOKENS = ["<root>", "<mask>", *(f"<0x{byte:02X}>" for byte in range(256))]
ROOT, MASK, FIRST_BYTE = 0, 1, 2
AFTER_SPACE = "▁"
FIRST_SYLLABLE, SYLLABLES, VOWELS, FINALS = 0xAC00, 11172, 21, 28
FIRST_INITIAL, FIRST_VOWEL = 0x1100, 0x1161
NO_FINAL = 0x11A7
"""Marks a syllable without a final consonant. The real finals follow it in Unicode."""
ALPHABET_LIMIT = 0x10000
"""Characters beyond it are always spelt in bytes."""
_SLOT_BITS = 17
_UNMERGED = 1 << 30
_LEFT, _RIGHT, _RANK, _MERGED = range(4)
"""The columns of `Merges.pairs`."""

_JAMO = {
    FIRST_SYLLABLE + index: chr(FIRST_INITIAL + index // (VOWELS * FINALS))
    + chr(FIRST_VOWEL + index // FINALS % VOWELS)
    + chr(NO_FINAL + index % FINALS)
    for index in range(SYLLABLES)
}


def to_jamo(text: str) -> str:
    """Spell each Hangul syllable as exactly three jamo."""
    return text.translate(_JAMO)


class Merges(NamedTuple):
    """A learnt vocabulary as arrays."""

    alphabet: Array
    """The token of each code point, or -1."""
    pairs: Array
    """A hash table with rows (left token, right token, rank, merged token), or -1 where empty."""


def read_merges(path: Path) -> Merges:
    """Read a `tokenizers` BPE file whose vocabulary begins with `SPECIAL_TOKENS`."""
    model = json.loads(path.read_bytes())["model"]
    tokens = model["vocab"]
    alphabet = np.full(ALPHABET_LIMIT, -1, np.int32)
    for token, index in tokens.items():
        if len(token) == 1 and ord(token) < ALPHABET_LIMIT:
            alphabet[ord(token)] = index
    rows: dict[int, tuple[int, ...]] = {}
    for rank, (left, right) in enumerate(model["merges"]):
        slot = _slot.py_func(tokens[left], tokens[right])  # type: ignore[attr-defined]
        while slot in rows:
            slot = (slot + 1) % (1 << _SLOT_BITS)
        rows[slot] = tokens[left], tokens[right], rank, tokens[left + right]
    pairs = np.full((1 << _SLOT_BITS, 4), -1, np.int32)
    pairs[list(rows)] = list(rows.values())
    return Merges(alphabet, pairs)


@step
def _slot(left: int, right: int) -> int:
    return ((left * 65599 + right) * 40503 >> 7) % (1 << _SLOT_BITS)


@step
def _find(pairs: Array, left: int, right: int) -> tuple[int, int]:
    """The rank of a pair's merge, and the token that it makes."""
    slot = _slot(left, right)
    while pairs[slot, _LEFT] >= 0:
        if pairs[slot, _LEFT] == left and pairs[slot, _RIGHT] == right:
            return pairs[slot, _RANK], pairs[slot, _MERGED]
        slot = (slot + 1) % (1 << _SLOT_BITS)
    return _UNMERGED, 0


TOKEN, WIDTH, RANK, MERGED = range(4)
"""The columns of `symbols`: a token, how many symbols it has absorbed, and its merge with the next one."""


@step
def spell(code: int, alphabet: Array, symbols: Array, count: int) -> int:
    """Append a character to `symbols` as three jamo, itself, or its UTF-8 bytes. Returns the new count."""
    index = code - FIRST_SYLLABLE
    if 0 <= index < SYLLABLES:
        symbols[count, TOKEN] = alphabet[FIRST_INITIAL + index // (VOWELS * FINALS)]
        symbols[count + 1, TOKEN] = alphabet[FIRST_VOWEL + index // FINALS % VOWELS]
        symbols[count + 2, TOKEN] = alphabet[NO_FINAL + index % FINALS]
        return count + 3
    if code < ALPHABET_LIMIT and alphabet[code] >= 0:
        symbols[count, TOKEN] = alphabet[code]
        return count + 1
    trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    lead = (0xFF80 >> trailing) & 0xFF if trailing else 0
    symbols[count, TOKEN] = FIRST_BYTE + (lead | code >> 6 * trailing)
    for byte in range(1, trailing + 1):
        symbols[count + byte, TOKEN] = FIRST_BYTE + (0x80 | (code >> 6 * (trailing - byte)) & 0x3F)
    return count + trailing + 1


@step
def merge(symbols: Array, count: int, pairs: Array) -> None:
    """Apply merges in the order learnt. Afterwards a subword starts at row 0, and the next one `WIDTH` rows on.

    If ㅂ + ㅣ and then that + no final were learnt, the three jamo of 비 become one token at row 0, of width 3.
    """
    for at in range(count):
        symbols[at, WIDTH] = 1
        symbols[at, RANK] = _UNMERGED
        if at + 1 < count:
            symbols[at, RANK], symbols[at, MERGED] = _find(pairs, symbols[at, TOKEN], symbols[at + 1, TOKEN])
    while True:
        best, before, rank = -1, -1, _UNMERGED
        at, previous = 0, -1
        while at < count:
            if symbols[at, RANK] < rank:
                best, before, rank = at, previous, symbols[at, RANK]
            at, previous = at + symbols[at, WIDTH], at
        if best < 0:
            return
        token = symbols[best, TOKEN] = symbols[best, MERGED]
        symbols[best, WIDTH] += symbols[best + symbols[best, WIDTH], WIDTH]
        after = best + symbols[best, WIDTH]
        symbols[best, RANK] = _UNMERGED
        if after < count:
            symbols[best, RANK], symbols[best, MERGED] = _find(pairs, token, symbols[after, TOKEN])
        if before >= 0:
            symbols[before, RANK], symbols[before, MERGED] = _find(pairs, symbols[before, TOKEN], token)
