"""The best sequence of entity tags. Tag 0 is O; tags 2k + 1 and 2k + 2 begin and continue an entity of type k."""

import numpy as np

from yeonri.decoding.trees import ILLEGAL
from yeonri.model.compiled import step
from yeonri.model.ragged import Array


def bio_transitions(types: int) -> Array:
    """transitions[tag, previous] is 0, or ILLEGAL where a tag would continue an entity that has not begun."""
    tag, previous = np.indices((2 * types + 1, 2 * types + 1))
    legal = (tag == 0) | (tag % 2 == 1) | (previous == tag) | (previous == tag - 1)
    return np.where(legal, 0, ILLEGAL).astype(np.float32)


@step
def best_tags(emissions: Array, transitions: Array, only_constraints: bool, tags: Array) -> None:
    """Write the best tags into `tags`. Row 0 of `emissions` is the root's, whose tag is O.

    With `only_constraints`, every legal transition scores 0, so each row's best tag is right if the sequence is legal.
    """
    length, count = emissions.shape
    tags[0] = 0
    if only_constraints:
        legal = True
        for at in range(1, length):
            best, top = 0, emissions[at, 0]
            for tag in range(1, count):
                if emissions[at, tag] > top:
                    best, top = tag, emissions[at, tag]
            tags[at] = best
            legal &= transitions[best, tags[at - 1]] == 0
        if legal:
            return
    totals, back = np.empty((length, count), np.float64), np.empty((length, count), np.int64)
    for tag in range(count):
        totals[0, tag] = ILLEGAL if tag else 0
    for at in range(1, length):
        for tag in range(count):
            best, peak = 0, -np.inf
            for previous in range(count):
                if totals[at - 1, previous] + transitions[tag, previous] > peak:
                    best, peak = previous, totals[at - 1, previous] + transitions[tag, previous]
            totals[at, tag], back[at, tag] = peak + emissions[at, tag], best
    best = 0
    for tag in range(count):
        if totals[length - 1, tag] > totals[length - 1, best]:
            best = tag
    for at in range(length - 1, 0, -1):
        tags[at], best = best, back[at, best]
