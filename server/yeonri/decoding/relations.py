"""Labelling the arcs of a chosen tree, so that no encoder has to score every label on every possible arc."""

import numpy as np

from yeonri.decoding.trees import Heads
from yeonri.model.compiled import step
from yeonri.model.ragged import Array


@step
def label_arcs(features: Array, weights: Array, root_relation: int, heads: Heads, relations: Array) -> None:
    """Write the relation of word d into relations[d - 1].

    features[word] ends with its projections as a dependent and as a head. weights[relation] ends with its bias.
    Unless `root_relation` is -1, the root has that relation and no other word does.
    """
    width = weights.shape[1] - 1
    hidden = np.empty(width, np.float32)
    for word in range(1, len(heads)):
        as_dependent, as_head = features[word, -2 * width :], features[heads[word], -width:]
        for unit in range(width):
            hidden[unit] = max(as_dependent[unit] + as_head[unit], 0)
        best, peak = 0, -np.inf
        for relation in range(len(weights)):
            score = weights[relation, width]
            for unit in range(width):
                score += hidden[unit] * weights[relation, unit]
            if score > peak and relation != root_relation:
                best, peak = relation, score
        relations[word - 1] = root_relation if root_relation >= 0 and heads[word] == 0 else best
