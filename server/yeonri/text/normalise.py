"""The one normaliser, shared by training and parsing.

It drops invisible characters, folds full-width ASCII and runs of white space, and applies NFC. NFKC would be
wrong: it turns ㅋㅠ into 큐. Changing what it does to any text needs a new `model.NORMALISER_VERSION`.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

# Controls, format characters, lone surrogates, variation selectors and Hangul fillers. White space is not among them.
_INVISIBLE = r"[[\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}\p{Cf}]--[\s\x1c-\x1f]]"
_invisible = regex.compile(_INVISIBLE, regex.V1)
VISIBLE = regex.compile(rf"[^\s\x1c-\x1f{_INVISIBLE}]", regex.V1)
# Characters that normalisation leaves alone and that never join a neighbour.
_PLAIN = "!-~¡-¬®-ɏ‐-‧‰-⁞←-⋿①-◿、-〃〈-〟ぁ-ゖァ-ヺㄱ-ㅣㆍ㈀-㏿一-鿿가-힣"
_unusual = re.compile(f"[^ {_PLAIN}]")
_GRAPHEME = rf"\X(?:{_INVISIBLE}{{1,8}}(?=[\p{{M}}\u1161-\u11ff])\X)*"  # even if something invisible interrupts it
# A plain run stops short of a last character that something unusual may be about to join.
_piece = regex.compile(rf"([{_PLAIN}]+(?![^\s{_PLAIN}]))|([\s\x1c-\x1f]+)|{_INVISIBLE}|({_GRAPHEME})", regex.V1)
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Normalised(NamedTuple):
    """Character i of `text` came from raw[starts[i]:ends[i]]. The characters of one grapheme share their span."""

    text: str
    starts: list[int]
    ends: list[int]


def is_blank(text: str) -> bool:
    """Whether nothing is left after normalising."""
    return VISIBLE.search(text) is None


def is_normal(text: str) -> bool:
    """A quick test that `normalise` would map every character to itself. It may err towards False."""
    return not (_unusual.search(text) or "  " in text or text[:1] == " " or text[-1:] == " ")


def normalise(raw: str, word_starts: Sequence[int] = ()) -> Normalised:
    """The text that models see, with a map back to `raw`.

    Ready-made words each keep a character of their own: no grapheme reaches across `word_starts`, and a word that is
    wholly invisible becomes U+FFFD.
    """
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    gap: tuple[int, int] | None = None
    for part, (first, stop) in enumerate(pairwise([0, *word_starts, len(raw)])):
        stand_in = "\ufffd" if part and is_blank(raw[first:stop]) else ""
        for match in _piece.finditer(raw, first, stop):
            start, end = match.span()
            plain, space, grapheme = match.groups()
            if space:
                gap = gap or (start, end)
            elif text := plain or stand_in or (grapheme and _fold(grapheme)):
                if gap and pieces:
                    pieces.append(" ")
                    starts.append(gap[0])
                    ends.append(gap[1])
                gap = None
                pieces.append(text)
                starts.extend(range(start, end) if plain else [start] * len(text))
                ends.extend(range(start + 1, end + 1) if plain else [end] * len(text))
    return Normalised("".join(pieces), starts, ends)


@lru_cache(maxsize=1 << 14)
def _fold_short(grapheme: str) -> str:
    return unicodedata.normalize("NFC", _invisible.sub("", grapheme).translate(_FULL_WIDTH))


def _fold(grapheme: str) -> str:
    return _fold_short(grapheme) if len(grapheme) <= 16 else _fold_short.__wrapped__(grapheme)
