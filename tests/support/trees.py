"""Slow, obvious definitions of trees, to check the decoders against."""

from functools import cache
from itertools import combinations, product

import numpy as np


def is_tree(heads):
    """heads[0] is unused."""

    def reaches_root(word):
        for _ in heads:
            word = heads[word] if word else 0
        return word == 0

    words = range(1, len(heads))
    return (
        list(heads[1:]).count(0) == 1
        and all(0 <= heads[w] < len(heads) for w in words)
        and all(map(reaches_root, words))
    )


def is_projective(heads):
    arcs = sorted(sorted((word, heads[word])) for word in range(1, len(heads)))
    return not any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))


def is_head_final(heads):
    return all(heads[word] > word for word in range(1, len(heads) - 1))


def is_valid(heads, *, head_final, projective):
    return is_tree(heads) and (not projective or is_projective(heads)) and (not head_final or is_head_final(heads))


@cache
def all_trees(words, head_final, projective):
    candidates = ((0, *heads) for heads in product(range(words + 1), repeat=words))
    return np.array([heads for heads in candidates if is_valid(heads, head_final=head_final, projective=projective)])
