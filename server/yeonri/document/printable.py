"""Users' text made safe to show, for both drawings."""

import re
import unicodedata

_breaks = re.compile(r"[\t-\r\x1c-\x1f\x85\u2028\u2029]+")
_bidi = re.compile(r"[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_unprintable = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line in NFC that cannot steer a terminal, reorder its neighbours or break XML."""
    if not text.isprintable():
        text = _unprintable.sub("\ufffd", _bidi.sub("", _breaks.sub(" ", text)))
    return unicodedata.normalize("NFC", text)
