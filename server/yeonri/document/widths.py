"""How wide text is drawn. The viewer chooses the font, so these are estimates that a drawing then holds text to."""

import re
from functools import lru_cache

from wcwidth import wcwidth

# Latin and its marks, common punctuation and symbols, Korean, Chinese, Japanese and emoji.
_unfamiliar = re.compile(
    "[^ -\u036f\u1100-\u11ff\u200b-\u2027\u203b\u2100-\u27bf\u2b00-\u2b55\u3000-\ud7ff\uf900-\ufaff\ufe0e\ufe0f"
    "\uff00-\uffef\U0001f000-\U0001faff]"
)


def width_of(text: str, size: float) -> float:
    return size * sum(map(_em, text))


def is_familiar(text: str) -> bool:
    """Whether no common font draws it much wider than the estimate. A glyph such as ﷽ can be ten times as wide."""
    return not _unfamiliar.search(text)


@lru_cache(1 << 14)
def _em(character: str) -> float:
    if "가" <= character <= "힣":
        return 0.95
    if character in " !'(),./:;I[]fijlrt|-":
        return 0.34
    if character.isascii():
        return 0.92 if character in "%@MWmw" else 0.68 if character.isupper() or character in "#&+<=>^~" else 0.58
    if character in "·‘’“”«»°":
        return 0.55
    if character in "★☆":
        return 1.02
    if "\u2600" <= character <= "\u27bf" or "\u2b00" <= character <= "\u2b55" or character >= "\U0001f000":
        return 1.25  # as an emoji
    columns = wcwidth(character)
    return 0 if columns <= 0 else 0.66 if columns == 1 and character.isalpha() else 1.02
