"""Finding sentences."""

import re
from collections.abc import Iterator

from yeonri.columns import Span
from yeonri.options import Split
from yeonri.text.morphemes import Analyser
from yeonri.text.normalise import is_blank

_PATTERNS = {
    "auto": re.compile(r"\S.*?(?:[.?!]+(?=\s)|$)", re.M),
    "lines": re.compile(r"\S(?:[^\r\n]*\S)?"),
    "none": re.compile(r"\S(?:.*\S)?", re.S),
}


class Splitter:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser

    def split(self, text: str, mode: Split) -> Iterator[Span]:
        """The sentences of a text, in order, without the white space around them. None is blank."""
        return (Span(match[0], match.start()) for match in _PATTERNS[mode].finditer(text) if not is_blank(match[0]))
