"""The best projective tree with a single root, by Eisner's algorithm."""

import numpy as np

from yeonri.decoding.trees import ILLEGAL, Heads, Scores
from yeonri.model.compiled import step
from yeonri.model.ragged import Array

# chart[kind, i, j] scores words i to j as: a subtree headed by j or by i; the same with the arc between i and j but
# open to further words; or two subtrees headed by i and j that meet in the middle.
HEADED_RIGHT, HEADED_LEFT, ARC_FROM_RIGHT, ARC_FROM_LEFT, MEETING = range(5)


@step
def projective_tree(arc_scores: Scores, heads: Heads) -> None:
    """Write the highest-scoring projective tree with a single root into `heads`.

    arc_scores[d, h] scores word h as the head of word d. Each finished span is pushed onto all the longer ones that
    start with it, which vectorises, and impossible spans are skipped, which is most of them in a head-final scheme.
    """
    size = len(heads)
    last = size - 1
    chart = np.empty((5, size, size), np.float32)
    for start in range(last, 0, -1):
        for kind in range(5):
            for end in range(start, size):
                chart[kind, start, end] = ILLEGAL
        chart[HEADED_RIGHT, start, start] = chart[HEADED_LEFT, start, start] = 0
        for end in range(start, size):
            if end > start:
                from_right = chart[MEETING, start, end] + arc_scores[start, end]
                from_left = chart[MEETING, start, end] + arc_scores[end, start]
                chart[ARC_FROM_RIGHT, start, end], chart[ARC_FROM_LEFT, start, end] = from_right, from_left
                chart[HEADED_RIGHT, start, end] = max(chart[HEADED_RIGHT, start, end], from_right)
                chart[HEADED_LEFT, start, end] = max(chart[HEADED_LEFT, start, end], from_left)
            for kind in (HEADED_RIGHT, HEADED_LEFT, MEETING):
                left, right, gap = _parts(kind)
                score = chart[left, start, end]
                if score > ILLEGAL / 2 and end < last and (end > start or kind == MEETING):
                    for longer in range(np.uint64(end + 1), np.uint64(size)):
                        joined, old = score + chart[right, end + gap, longer], chart[kind, start, longer]
                        chart[kind, start, longer] = joined if joined > old else old

    root, best = 1, -np.inf
    for word in range(1, size):
        total = chart[HEADED_RIGHT, 1, word] + chart[HEADED_LEFT, word, last] + arc_scores[word, 0]
        if total > best:
            root, best = word, total
    heads[root] = 0
    _read_tree(chart, root, heads)


@step
def _parts(kind: int) -> tuple[int, int, int]:
    """The two spans that make one of this kind, and how far after the first one's end the second starts."""
    if kind == HEADED_RIGHT:
        return HEADED_RIGHT, ARC_FROM_RIGHT, 0
    if kind == HEADED_LEFT:
        return ARC_FROM_LEFT, HEADED_LEFT, 0
    return HEADED_LEFT, HEADED_RIGHT, 1


@step
def _read_tree(chart: Array, root: int, heads: Heads) -> None:
    spans = np.empty((2 * len(heads) + 2, 3), np.int64)
    spans[0, 0], spans[0, 1], spans[0, 2] = HEADED_RIGHT, 1, root
    spans[1, 0], spans[1, 1], spans[1, 2] = HEADED_LEFT, root, len(heads) - 1
    count = 2
    while count:
        count -= 1
        kind, start, end = spans[count, 0], spans[count, 1], spans[count, 2]
        if start == end:
            continue
        if kind == ARC_FROM_RIGHT:
            heads[start] = end
        elif kind == ARC_FROM_LEFT:
            heads[end] = start
        left, right, gap = _parts(kind)
        split, best = start, -np.inf
        for middle in range(start + (kind == HEADED_LEFT), end + (kind == HEADED_LEFT)):
            joined = chart[left, start, middle] + chart[right, middle + gap, end]
            if joined > best:
                split, best = middle, joined
        spans[count, 0], spans[count, 1], spans[count, 2] = left, start, split
        spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = right, split + gap, end
        count += 2
