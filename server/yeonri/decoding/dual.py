"""Dual decomposition: penalise the arcs on which the graph and transition parsers differ, until they agree."""

import math
from typing import NamedTuple

import numpy as np

from yeonri.decoding.graph import best_tree
from yeonri.decoding.transition import TransitionParser, search, tree_score
from yeonri.decoding.trees import ILLEGAL, Heads, Scores, copy_heads
from yeonri.model.compiled import integer, step
from yeonri.model.ragged import Array

FULL_ROUNDS_UP_TO = 50
"""Words. A longer sentence gets fewer rounds in proportion: each costs more, and they rarely end in agreement."""


class Rule(NamedTuple):
    """How the two parsers are reconciled."""

    rounds: int
    beam: int
    graph_weight: float
    step_size: float
    as_in_paper: bool
    """Min, Na, Shin and Kim's rule: scores are probabilities, each parser feels the multipliers only on its previous
    tree, and the last graph tree stands if they never agree. Otherwise it is a subgradient descent on the Lagrangian of
    the log-probabilities, and the tree with the best joint score stands."""


@step
def reconcile(
    arc_scores: Scores, parser: TransitionParser, rule: Rule, heads: Heads, agreed: Array
) -> tuple[int, bool]:
    """Write the tree into `heads`, and which words the parsers agreed on at once into `agreed`.

    arc_scores are log-probabilities. Returns the rounds taken, and whether the parsers ended on the same tree.
    """
    size = len(heads)
    base, multipliers = np.empty((size, size), np.float32), np.empty((size, size), np.float32)
    graph_scores, penalties = np.empty((size, size), np.float32), np.empty((size, size), np.float32)
    for word in range(size):
        for head in range(size):
            score = arc_scores[word, head]
            if score > ILLEGAL / 2:
                score = math.exp(score) if rule.as_in_paper else rule.graph_weight * score
            base[word, head] = graph_scores[word, head] = score
            multipliers[word, head] = penalties[word, head] = 0
    graph_tree, transition_tree = np.empty(size, np.int64), np.empty(size, np.int64)
    rounds = max(min(rule.rounds, rule.rounds * FULL_ROUNDS_UP_TO // (size - 1)), 1)
    trees, found = np.empty((2 * rounds, size), np.int64), 0

    for round_number in range(1, rounds + 1):
        best_tree(graph_scores, parser.projective, graph_tree)
        search(parser, penalties, rule.beam, rule.as_in_paper, transition_tree)
        differences = 0
        for word in range(1, size):
            ours, theirs = graph_tree[word], transition_tree[word]
            if round_number == 1:
                agreed[word - 1] = ours == theirs
            if ours != theirs:
                differences += 1
                multipliers[word, ours] -= rule.step_size
                multipliers[word, theirs] += rule.step_size
            if rule.as_in_paper:
                for head in range(size):
                    graph_scores[word, head] = base[word, head] + multipliers[word, head] * (head == ours)
                    penalties[word, head] = multipliers[word, head] * (head == theirs)
            else:
                for head in (ours, theirs):
                    graph_scores[word, head] = base[word, head] + multipliers[word, head]
                    penalties[word, head] = multipliers[word, head]
        copy_heads(graph_tree, heads)
        if differences == 0:
            return round_number, True
        found = _remember(transition_tree, trees, _remember(graph_tree, trees, integer(found)))

    best = -np.inf
    for tree in range(0 if rule.as_in_paper else found):
        joint = tree_score(parser, trees[tree])
        for word in range(1, size):
            joint += base[word, trees[tree, word]]
        if joint > best:
            best = joint
            copy_heads(trees[tree], heads)
    return rounds, False


@step
def _remember(heads: Heads, trees: Array, found: int) -> int:
    """Add a tree to the first `found` rows of `trees` unless it is among them. Returns the new count."""
    for tree in range(found):
        word = 1
        while word < len(heads) and trees[tree, word] == heads[word]:
            word += 1
        if word == len(heads):
            return found
    copy_heads(heads, trees[found])
    return found + 1
