"""Making one morpheme of several."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from yeonri.columns import Labels, Strings
from yeonri.model.ragged import Array
from yeonri.text.tokenized import Morphemes, Tokenized

_full_name = re.compile("[가-힣]{3,4}")


class Whole(NamedTuple):
    """Characters of `Tokenized` that should be one morpheme."""

    start: int
    end: int
    form: str
    tag: str


def joined(found: Morphemes, wholes: Iterable[Whole]) -> Morphemes:
    """Each whole in place of the morphemes inside it: 한정 + 의 becomes 한정의. Of two that overlap, the first."""
    if not (wholes := sorted(wholes, key=lambda whole: (whole.start, -whole.end))):
        return found
    found = _cut(found, np.unique([(whole.start, whole.end) for whole in wholes]))
    forms, names = found.forms.tolist(), list(found.tags.names)
    tags, starts, ends = found.tags.numbers.copy(), found.starts.copy(), found.ends.copy()
    kept, taken = np.ones(len(forms), np.bool_), 0
    for start, end, form, tag in wholes:
        first, stop = found.starts.searchsorted((start, end)).tolist()
        inside = [at for at in range(first, stop) if found.ends[at] <= end]
        if inside and start >= taken:
            names += [tag] * (tag not in names)
            at, taken = inside[0], end
            forms[at], tags[at], starts[at], ends[at] = form, names.index(tag), start, end
            kept[inside[1:]] = False
    forms = [form for form, keep in zip(forms, kept.tolist(), strict=True) if keep]
    return Morphemes(Strings.of(forms), Labels(tags[kept], names), starts[kept], ends[kept])


def _cut(found: Morphemes, edges: Array) -> Morphemes:
    """Cut each morpheme that an edge falls within, as between two emoji, if it is spelt as in the text."""
    firsts, stops = edges.searchsorted(found.starts, "right"), edges.searchsorted(found.ends)
    if not (firsts < stops).any():
        return found
    pieces: list[tuple[int, int, str, int]] = []
    columns = (column.tolist() for column in (found.starts, found.ends, found.tags.numbers, firsts, stops))
    for form, start, end, tag, first, stop in zip(found.forms.tolist(), *columns, strict=True):
        if len(form) == end - start:
            pieces += [(a, b, form[a - start : b - start], tag) for a, b in pairwise([start, *edges[first:stop], end])]
        else:
            pieces.append((start, end, form, tag))
    starts, ends, forms, tags = zip(*sorted(pieces, key=itemgetter(0)), strict=True)
    labels = Labels(np.array(tags, found.tags.numbers.dtype), found.tags.names)
    return Morphemes(Strings.of(forms), labels, np.array(starts), np.array(ends))


def with_whole_names(found: Morphemes, tokenized: Tokenized, starts: Array, ends: Array) -> Morphemes:
    """A person's name that was read as common words becomes one proper noun, if its edges are theirs too."""
    firsts, stops = found.starts.searchsorted(starts), found.starts.searchsorted(ends)
    wholes = []
    for at in (stops - firsts > 1).nonzero()[0].tolist():
        start, end = int(starts[at]), int(ends[at])
        name = "".join(map(chr, tokenized.codes[start:end].tolist()))
        if _full_name.fullmatch(name) and (found.starts[firsts[at]], found.ends[stops[at] - 1]) == (start, end):
            wholes.append(Whole(start, end, name, "NNP"))
    return joined(found, wholes)
