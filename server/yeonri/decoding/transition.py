"""The transition parser: scoring arc-hybrid moves, and a beam search over them."""

import math
from typing import NamedTuple

import numpy as np

from yeonri.decoding.arc_hybrid import (
    ACTION,
    LEGAL,
    WORD,
    head_made_by,
    initial_cells,
    legal_actions,
    look,
    move,
    oracle,
)
from yeonri.decoding.layout import (
    ACTIONS,
    AHEAD,
    B0,
    B0_LEFT,
    BEHIND,
    DISTANCES,
    S0,
    S0_LEFT,
    S0_RIGHT,
    S1,
    S2,
    VIEW,
)
from yeonri.decoding.trees import Heads, Scores
from yeonri.model.compiled import integer, step
from yeonri.model.ragged import Array

BEAM_MARGIN = 5.0
"""A hypothesis this far behind the best is dropped, so confident sentences cost no more than a greedy parse."""
STACK, BUFFER, PREVIOUS, DEPENDENT, HEAD, LAST_ACTION = range(6)


class TransitionParser(NamedTuple):
    """One sentence's transition parser."""

    features: Array
    """int8 [words + 1, ...], starting with each word's contribution to the hidden layer from each slot."""
    weights: Array
    """float32 [2 × DISTANCES + ACTIONS + 1, width]: the distances' contributions, the output layer, and its bias."""
    head_final: bool
    projective: bool


@step
def _score_actions(features: Array, weights: Array, views: Array, row: int, legal: int, scores: Array) -> None:
    """The log-probability of each legal action."""
    if legal & (legal - 1) == 0:
        for action in range(ACTIONS):
            scores[action] = 0
        return
    width, output = weights.shape[1], 2 * DISTANCES
    s0, s1, s2, b0 = views[row, S0], views[row, S1], views[row, S2], views[row, B0]
    s0_left, s0_right, b0_left = views[row, S0_LEFT], views[row, S0_RIGHT], views[row, B0_LEFT]
    ahead, behind = views[row, AHEAD], DISTANCES + views[row, BEHIND]
    shift = left = right = swap = np.float32(0)
    for unit in range(width):
        total = np.int32(features[s0, unit] + features[s1, width + unit] + features[s2, 2 * width + unit])
        total = np.int32(total + features[b0, 3 * width + unit] + features[s0_left, 4 * width + unit])
        total = np.int32(total + features[s0_right, 5 * width + unit] + features[b0_left, 6 * width + unit])
        hidden = np.float32(total) + weights[ahead, unit] + weights[behind, unit]
        hidden = hidden * hidden if hidden > 0 else np.float32(0)
        shift += hidden * weights[output, unit]
        left += hidden * weights[output + 1, unit]
        right += hidden * weights[output + 2, unit]
        swap += hidden * weights[output + 3, unit]
    scores[0], scores[1], scores[2], scores[3] = shift, left, right, swap
    peak, mass = -np.inf, 0.0
    for action in range(ACTIONS):
        scores[action] += weights[output + ACTIONS, action]
        if legal >> action & 1 and scores[action] > peak:
            peak = scores[action]
    for action in range(ACTIONS):
        if legal >> action & 1 and peak - 12 < scores[action]:
            mass += math.exp(scores[action] - peak) if scores[action] < peak else 1.0
    peak += math.log(mass) if mass > 1 else 0.0
    for action in range(ACTIONS):
        scores[action] -= peak


@step
def tree_score(parser: TransitionParser, heads: Heads) -> float:
    """The log-probability of the oracle's way to a tree."""
    rows, scores = oracle(heads, parser.head_final, parser.projective), np.empty(ACTIONS, np.float64)
    total = 0.0
    for row in range(len(rows)):
        _score_actions(parser.features, parser.weights, rows, row, rows[row, LEGAL], scores)
        total += scores[rows[row, ACTION]]
    return total


@step
def search(parser: TransitionParser, penalties: Scores, beam: int, probabilities: bool, heads: Heads) -> None:
    """Write the best tree found into `heads`. Attaching word d to h costs penalties[d, h].

    Moves score their log-probability, or their probability if `probabilities`.
    """
    features, weights, size = parser.features, parser.weights, len(heads)
    swap_until = 0 if parser.projective else 4 * size  # which bounds the number of moves
    room = beam * (swap_until + 2 * size + 2)
    cells = initial_cells(size, room)
    states, totals = np.empty((room, 6), np.int64), np.empty(room, np.float64)
    view, scores = np.empty((1, VIEW), np.int64), np.empty(ACTIONS, np.float64)
    states[0, STACK], states[0, BUFFER], totals[0] = 0, 1, 0.0
    first, stop, moves = integer(0), integer(1), 0
    finished, finished_total = 0, -np.inf
    while first < stop:
        count = 0  # the next beam is built, best first, from row `stop` on
        for state in range(first, stop):
            stack, buffer = states[state, STACK], states[state, BUFFER]
            legal = legal_actions(cells, stack, buffer, parser.head_final, moves < swap_until)
            if legal == 0:
                if finished == 0 or totals[state] > finished_total:
                    finished, finished_total = state, totals[state]
                continue
            look(cells, stack, buffer, view, integer(0))
            _score_actions(features, weights, view, integer(0), legal, scores)
            for action in range(ACTIONS):
                if not legal >> action & 1:
                    continue
                head = head_made_by(cells, stack, buffer, action)
                total = totals[state] + (math.exp(scores[action]) if probabilities else scores[action])
                if head >= 0:
                    total -= penalties[cells[stack, WORD], head]
                if count == beam and not total > totals[stop + count - 1]:
                    continue
                count = min(count + 1, beam)
                at = stop + count - 1
                while at > stop and totals[at - 1] < total:
                    totals[at] = totals[at - 1]
                    for field in range(PREVIOUS, LAST_ACTION + 1):
                        states[at, field] = states[at - 1, field]
                    at -= 1
                totals[at], states[at, PREVIOUS], states[at, LAST_ACTION] = total, state, action
                states[at, DEPENDENT], states[at, HEAD] = cells[stack, WORD], head
        while count > 1 and totals[stop + count - 1] < totals[stop] - BEAM_MARGIN:
            count -= 1
        first, stop, moves = stop, stop + count, moves + 1
        for state in range(first, stop):
            previous = states[state, PREVIOUS]
            states[state, STACK], states[state, BUFFER] = move(
                cells, states[previous, STACK], states[previous, BUFFER], states[state, LAST_ACTION], size + 2 * state
            )
    heads[0] = 0
    while finished:
        if states[finished, HEAD] >= 0:
            heads[states[finished, DEPENDENT]] = states[finished, HEAD]
        finished = states[finished, PREVIOUS]
