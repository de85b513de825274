"""The oracle, replayed by a slow and obvious arc-standard system."""

import numpy as np
import pytest

from support import trees
from support.toys import KAIST
from yeonri.decoding.arc_standard import fill_moves
from yeonri.decoding.arc_standard_layout import ACTION, LEFT, LEGAL, MOVE_COLUMNS, SHIFT, SWAP
from yeonri.formats.corpora import read_corpus


def view(stack, buffer, heads, relations):
    def nth(words, at):
        return words[at] if at < len(words) else -1

    def left(word, at):
        return nth(sorted(child for child, head in heads.items() if head == word and child < word), at)

    def right(word, at):
        return nth(sorted((child for child, head in heads.items() if head == word and child > word), reverse=True), at)

    words = [nth(stack[::-1], at) for at in range(3)] + [nth(buffer, at) for at in range(3)]
    for s in words[:2]:
        words += [left(s, 0), left(s, 1), right(s, 0), right(s, 1), left(left(s, 0), 0), right(right(s, 0), 0)]
    return words + [relations.get(word, -1) for word in words[6:]]


def replay(tree, head_final, projective):
    """Checks each row against the configuration, and returns the number of swaps."""
    size = len(tree)
    moves = np.empty((size * size + size, MOVE_COLUMNS), np.int32)
    gold = np.array([[-1, *tree[1:]], [-1, *range(1, size)]])
    count = fill_moves(gold, np.array([0, size]), np.array([[head_final, projective]]), moves)
    stack, buffer, heads, relations = [0], list(range(1, size)), {}, {}
    for row in moves[:count].tolist():
        kind = row[ACTION] if row[ACTION] < LEFT else LEFT + row[ACTION] % 2
        assert row[:ACTION] == view(stack, buffer, heads, relations) and row[LEGAL] >> kind & 1
        if kind == SHIFT:
            stack.append(buffer.pop(0))
        elif kind == SWAP:
            buffer.insert(0, stack.pop(-2))
        else:
            dependent = stack.pop(-2 if kind == LEFT else -1)
            heads[dependent], relations[dependent] = stack[-1], row[ACTION] // 2 - 1
    assert heads == dict(enumerate(tree[1:], 1)) and all(word == label for word, label in relations.items())
    return int((moves[:count, ACTION] == SWAP).sum())


@pytest.mark.parametrize(("head_final", "projective"), [(False, False), (False, True), (True, True)])
def test_it_rebuilds_every_small_tree_and_swaps_only_where_arcs_cross(head_final, projective):
    for words in range(1, 6):
        for tree in trees.all_trees(words, head_final, projective).tolist():
            assert (replay(tree, head_final, projective) == 0) == trees.is_projective(tree)


def test_it_rebuilds_real_and_random_trees():
    random = np.random.default_rng(0)
    found = [[0, *example.heads] for example in read_corpus(KAIST)]
    for size in random.integers(6, 30, 100):
        order, tree = (random.permutation(size - 1) + 1).tolist(), [0] * size
        for at, word in enumerate(order[1:], 1):
            tree[word] = order[random.integers(at)]
        found.append(tree)
    assert sum(replay(tree, False, False) for tree in found) > 100
