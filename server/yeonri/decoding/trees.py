"""What makes a list of heads a tree. heads[d] is the head of word d; index 0 is the root, and heads[0] is unused."""

from typing import TypeAlias

import numpy as np

from yeonri.model.compiled import step
from yeonri.model.ragged import Array

Scores: TypeAlias = Array
Heads: TypeAlias = Array
ILLEGAL = -1e9
"""The score of an arc that a scheme forbids."""


@step
def is_tree(heads: Heads) -> bool:
    """Whether exactly one word hangs from the root, and no word is its own ancestor."""
    size = len(heads)
    first_visitor = np.empty(size, np.int64)
    roots = 0
    for word in range(1, size):
        first_visitor[word] = 0
        roots += heads[word] == 0
    for word in range(1, size):
        at = word
        while at != 0 and first_visitor[at] == 0:
            first_visitor[at] = word
            at = heads[at]
        if at != 0 and first_visitor[at] == word:
            return False
    return roots == 1


@step
def is_projective(heads: Heads) -> bool:
    """Whether no two arcs of a tree cross, counting the root's."""
    for word in range(1, len(heads)):
        left, right = min(word, heads[word]), max(word, heads[word])
        for inner in range(left + 1, right):
            if heads[inner] < left or heads[inner] > right:
                return False
    return True


@step
def copy_heads(source: Heads, target: Heads) -> None:
    for word in range(len(source)):  # a slice assignment would take seconds to compile
        target[word] = source[word]
