"""The graph parser: from biaffine scores to the best tree of a scheme."""

import math

import numpy as np

from yeonri.decoding.eisner import projective_tree
from yeonri.decoding.mst import spanning_tree
from yeonri.decoding.trees import ILLEGAL, Heads, Scores, is_projective, is_tree
from yeonri.model.compiled import step
from yeonri.model.ragged import Array

LEAST_LOG_PROBABILITY = -100.0


@step
def log_probabilities(logits: Array, size: int, head_final: bool) -> Scores:
    """For each word, a distribution over its legal heads, from `size` × `size` flat logits."""
    scores = np.empty((size, size), np.float32)
    for word in range(size):
        for head in range(size):
            scores[word, head] = ILLEGAL
        first, stop = 0, size
        if head_final:
            first, stop = (word + 1, size) if word + 1 < size else (0, 1)
        peak, total = -np.inf, 0.0
        for head in range(first, stop):
            if head != word and logits[word * size + head] > peak:
                peak = logits[word * size + head]
        for head in range(first, stop):
            if head != word and logits[word * size + head] > peak - 12:
                total += math.exp(logits[word * size + head] - peak)
        peak += math.log(total)
        for head in range(first, stop):
            if head != word:
                score = logits[word * size + head] - peak
                scores[word, head] = score if score > LEAST_LOG_PROBABILITY else LEAST_LOG_PROBABILITY
    return scores


@step
def best_tree(arc_scores: Scores, projective: bool, heads: Heads) -> None:
    """Write the highest-scoring tree with a single root into `heads`.

    arc_scores[d, h] scores word h as the head of word d; index 0 is the root.
    For 비가 온다, where 온다 is the root, the result is [0, 2, 0].
    """
    heads[0] = 0
    for word in range(1, len(heads)):
        best, peak = 0, arc_scores[word, 0]
        for head in range(1, len(heads)):
            if arc_scores[word, head] > peak:
                best, peak = head, arc_scores[word, head]
        heads[word] = best
    if is_tree(heads) and (not projective or is_projective(heads)):
        return
    if projective:
        projective_tree(arc_scores, heads)
    else:
        spanning_tree(arc_scores, heads)
