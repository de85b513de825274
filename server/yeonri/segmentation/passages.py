"""A text in parts that an analyser can take, without the cost of finding its sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from yeonri.columns import Span
from yeonri.segmentation.cutting import PIECE_CHARACTERS, cuts

_line = re.compile(r"\S(?:[^\r\n]*\S)?")


def passages(text: str) -> Iterator[Span]:
    """Each line, or the clauses of a very long one."""
    for line in _line.finditer(text):
        start, end = line.span()
        if end - start <= 2 * PIECE_CHARACTERS:
            yield Span(line[0], start)
        else:
            bounds = [start, *(start + cut for cut in cuts(line[0])), end]
            yield from (Span(text[first:stop], first) for first, stop in pairwise(bounds))
