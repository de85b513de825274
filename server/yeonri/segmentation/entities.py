"""Where entities may begin and end, and the user's own names, which win over the model's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from yeonri.model.ragged import Array
from yeonri.text.tokenized import Tokenized

REACH = 200
"""How far from an edge we look for the ends of what it cuts."""
# What an entity holds wholly or not at all. The first kind that fits is the one. 2015-2016 is no phone number.
_unbreakable = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[!-~]*[\w/]"  # abc@news.example
    r"|(?:\+?\d{1,4}-|\(?0\d{1,2}\))?(?!(?:1[6-9]|20)\d\d-(?:1[6-9]|20)\d\d)\d{3,4}-\d{4,}(?:-\d+)*"  # 1588-0000
    r"|(?=[A-Za-z-]{0,20}\d)[A-Za-z\d]+(?:-[A-Za-z\d]+){2,}"  # 110-22-3456
    r"|[A-Z]+-?\d[A-Z\d]{3,}(?![a-z])"  # SM-G991N
    r"|\d+(?:[.,:]\d+)*|[A-Za-z]+",  # 14:30
    re.ASCII,
)


class Entities(NamedTuple):
    """A batch's entities in order, over the characters of `Tokenized`."""

    starts: Array
    ends: Array
    labels: Array


def uncut(found: Entities, tokenized: Tokenized) -> Entities:
    """No edge inside a number, a Latin word, a phone number or a code.

    An entity that has most of it gets all of it, and any other gives it up: 14:3 becomes 14:30, and 6012 in
    6012345678901 is no entity.
    """
    codes, edges = tokenized.codes, np.concatenate([found.starts, found.ends])
    sides = codes.take(edges[:, None] - (1, 0), mode="clip")
    doubtful = ((sides > ord(" ")) & (sides <= ord("~"))).all(1).nonzero()[0]
    if not len(doubtful):
        return found
    count = len(found.starts)
    for at in doubtful.tolist():
        start, end = found.starts[at % count], found.ends[at % count]
        first, stop = _around(tokenized, int(start), int(edges[at]))
        mostly = 2 * (min(end, stop) - max(start, first)) > stop - first
        edges[at] = first if mostly == (at < count) else stop
    starts, ends = edges[:count], edges[count:]
    for at in np.unique(doubtful % count).tolist():  # what is left may begin or end with a mark
        while starts[at] < ends[at] and starts[at] > found.starts[at] and not chr(codes[starts[at]]).isalnum():
            starts[at] += 1
        while starts[at] < ends[at] < found.ends[at] and not chr(codes[ends[at] - 1]).isalnum():
            ends[at] -= 1
    kept = starts < ends
    return Entities(starts[kept], ends[kept], found.labels[kept])


def _around(tokenized: Tokenized, inside: int, edge: int) -> tuple[int, int]:
    """The unbreakable run that `edge` cuts in the sentence of the character `inside`, or an empty one."""
    row = tokenized.char_offsets.searchsorted(inside, "right") - 1
    shift, text = int(tokenized.char_offsets[row]), tokenized.texts[row]
    start = max(text.rfind(" ", 0, edge - shift), edge - shift - REACH, 0)
    for match in _unbreakable.finditer(text, start, edge - shift + REACH):
        if match.start() < edge - shift < match.end():
            return shift + match.start(), shift + match.end()
    return edge, edge


def with_names(found: Entities, names: Iterable[tuple[int, int, int]]) -> Entities:
    """Add names, given in order as (start, end, label), and drop each entity that one of them overlaps."""
    if not (listed := list(names)):
        return found
    added = Entities(*np.array(listed).T)
    clear = added.ends.searchsorted(found.starts, "right") == added.starts.searchsorted(found.ends)
    columns = [np.concatenate([old[clear], new]) for old, new in zip(found, added, strict=True)]
    order = columns[0].argsort()
    return Entities(*(column[order] for column in columns))
