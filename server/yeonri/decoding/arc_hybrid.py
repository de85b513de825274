"""The arc-hybrid transition system with SWAP, and its oracle.

The root waits at the end of the buffer. LEFT attaches s0 to b0, RIGHT attaches s0 to s1, and SWAP puts s0 back
behind b0, which lets arcs cross. Stack and buffer are linked lists of cells that are never changed once written, so
a configuration is two integers and a beam shares its history. Cell 0 ends both lists and holds the root.
"""

import numpy as np

from yeonri.decoding.layout import (
    AHEAD,
    B0,
    B0_LEFT,
    BEHIND,
    FARTHEST,
    LEFT,
    NEAREST,
    RIGHT,
    S0,
    S0_LEFT,
    S0_RIGHT,
    S1,
    S2,
    SHIFT,
    SWAP,
    VIEW,
)
from yeonri.decoding.trees import Heads
from yeonri.model.compiled import integer, step
from yeonri.model.ragged import Array

WORD, LEFT_CHILD, RIGHT_CHILD, NEXT = range(4)
ACTION, LEGAL = VIEW, VIEW + 1
"""A row of `oracle`: the configuration's view, the right action, and the legal actions as bits."""


@step
def initial_cells(size: int, moves: int) -> Array:
    """Cells with room for `moves` moves. The stack starts at cell 0, the buffer at 1, and free cells at `size`."""
    cells = np.empty((size + 2 * moves, 4), np.int64)
    for word in range(size):
        cells[word, WORD], cells[word, LEFT_CHILD], cells[word, RIGHT_CHILD] = word, 0, 0
        cells[word, NEXT] = word + 1 if 0 < word < size - 1 else 0
    return cells


@step
def legal_actions(cells: Array, stack: int, buffer: int, head_final: bool, may_swap: bool) -> int:
    """The actions that still lead to a tree of the scheme, as bits. None is left once the tree is complete."""
    deep = cells[stack, NEXT] != 0
    is_last = cells[buffer, NEXT] == 0
    shift = (buffer != 0) & (not (head_final & is_last & (stack != 0)))
    left = (stack != 0) & ((buffer != 0) | (not deep))
    right = deep & (not head_final)
    swap = may_swap & (stack != 0) & (cells[stack, WORD] < cells[buffer, WORD])
    return shift << SHIFT | left << LEFT | right << RIGHT | swap << SWAP


@step
def head_made_by(cells: Array, stack: int, buffer: int, action: int) -> int:
    """The head that an action gives to s0, or -1."""
    if action == LEFT:
        return cells[buffer, WORD]
    return cells[cells[stack, NEXT], WORD] if action == RIGHT else -1


@step
def move(cells: Array, stack: int, buffer: int, action: int, free: int) -> tuple[int, int]:
    """The stack and buffer after an action, which may write cells `free` and `free` + 1."""
    below = cells[stack, NEXT]
    for field in range(4):
        cells[free, field] = cells[below if action == RIGHT else buffer, field]
        cells[free + 1, field] = cells[stack, field]
    if action == SHIFT:
        cells[free, NEXT] = stack
        return free, cells[buffer, NEXT]
    if action == LEFT:
        cells[free, LEFT_CHILD] = cells[stack, WORD]
        return below, free if buffer else buffer
    if action == RIGHT:
        cells[free, RIGHT_CHILD] = cells[stack, WORD]
        return free, buffer
    cells[free, NEXT], cells[free + 1, NEXT] = free + 1, cells[buffer, NEXT]
    return below, free


@step
def look(cells: Array, stack: int, buffer: int, views: Array, row: int) -> None:
    """Write what the classifier sees of a configuration into views[row]: see `layout.SLOTS`."""
    below = cells[stack, NEXT]
    s0, s1, b0 = cells[stack, WORD], cells[below, WORD], cells[buffer, WORD]
    views[row, S0], views[row, S1], views[row, S2], views[row, B0] = s0, s1, cells[cells[below, NEXT], WORD], b0
    views[row, S0_LEFT], views[row, S0_RIGHT] = cells[stack, LEFT_CHILD], cells[stack, RIGHT_CHILD]
    views[row, B0_LEFT] = cells[buffer, LEFT_CHILD]
    views[row, AHEAD] = min(max(b0 - s0, NEAREST), FARTHEST) - NEAREST + 1 if s0 * b0 else 0
    views[row, BEHIND] = min(max(s0 - s1, NEAREST), FARTHEST) - NEAREST + 1 if s0 * s1 else 0


@step
def projective_order(heads: Heads) -> Array:
    """Each word's place in an in-order walk of the tree: in that order no arcs cross. The root comes last."""
    size = len(heads)
    weight, start, place = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    for word in range(size):
        weight[word], place[word] = 1, 0
    for word in range(1, size):
        ancestor = heads[word]
        while ancestor:
            weight[ancestor] += 1
            ancestor = heads[ancestor]
    # From left to right, each word and each child's subtree takes the next places within its parent's subtree.
    filled = np.empty(size, np.int64)
    for word in range(size):
        filled[word] = 0
    for word in range(1, size):
        place[word], start[word] = filled[word], filled[heads[word]]
        filled[word] += 1
        filled[heads[word]] += weight[word]
    for word in range(1, size):
        ancestor = word
        while ancestor:
            place[word] += start[ancestor]
            ancestor = heads[ancestor]
    place[0] = size
    return place


@step
def oracle(heads: Heads, head_final: bool, projective: bool) -> Array:
    """The moves that build a tree, a row each. It swaps as early as it can."""
    size = len(heads)
    place = projective_order(heads)
    waiting = np.empty(size, np.int64)  # children not yet attached
    moves = 2 * (size - 1)
    for word in range(size):
        waiting[word] = 0
    for word in range(1, size):
        waiting[heads[word]] += 1
        for later in range(word + 1, word if projective else size):
            moves += 2 * (place[later] < place[word])
    rows, cells = np.empty((moves, VIEW + 2), np.int64), initial_cells(size, moves)
    stack, buffer, row = integer(0), integer(1), integer(0)
    while stack or buffer:
        word = cells[stack, WORD]
        legal = legal_actions(cells, stack, buffer, head_final, not projective)
        action = SWAP if stack and place[word] > place[cells[buffer, WORD]] else SHIFT
        for attach in range(LEFT, RIGHT + 1):
            if legal >> attach & 1 and not waiting[word] and head_made_by(cells, stack, buffer, attach) == heads[word]:
                action = attach
                waiting[heads[word]] -= 1
        look(cells, stack, buffer, rows, row)
        rows[row, ACTION], rows[row, LEGAL] = action, legal
        stack, buffer = move(cells, stack, buffer, action, size + 2 * row)
        row += 1
    return rows[:row]
