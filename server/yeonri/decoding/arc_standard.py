"""Chen and Manning's greedy arc-standard parser, with Nivre's SWAP for crossing arcs, and its oracle.

The root lies at the bottom of the stack. LEFT attaches s2 to s1, RIGHT attaches s1 to s2, and SWAP returns s2 to the
buffer. A configuration is one table with a row for each word, in which two columns hold the stack and the buffer.
"""

import math
from collections.abc import Mapping

import numpy as np

from yeonri.decoding.arc_hybrid import projective_order
from yeonri.decoding.arc_standard_layout import (
    ACTION,
    GAIN,
    LABEL_SLOTS,
    LEFT,
    LEGAL,
    RIGHT,
    SHIFT,
    SWAP,
    WORD_SLOTS,
)
from yeonri.decoding.batch import BatchDecoder, read_only
from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.decoding.trees import Heads
from yeonri.model import Manifest
from yeonri.model.compiled import integer, kernel, step
from yeonri.model.ragged import Array, Ragged
from yeonri.options import Decoder

STACK, BUFFER, HEAD, RELATION, LEFTMOST, SECOND_LEFT, RIGHTMOST, SECOND_RIGHT = range(8)
MISSING = -1


@step
def initial_state(size: int) -> Array:
    """It goes with a stack of depth 1 and `size` - 1 words waiting. The last row stands for MISSING."""
    state = np.empty((size + 1, 8), np.int64)
    for word in range(size + 1):
        for column in range(8):
            state[word, column] = MISSING
        state[word, STACK], state[word, BUFFER] = 0, size - 1 - word
    return state


@step
def legal_kinds(state: Array, depth: int, waiting: int, head_final: bool, projective: bool) -> int:
    """The kinds of move that still lead to a tree of the scheme, as bits."""
    deep = depth > 2
    right = (deep and not head_final) or (depth == 2 and waiting == 0)
    swap = deep and not projective and state[depth - 2, STACK] < state[depth - 1, STACK]
    return (waiting > 0) << SHIFT | swap << SWAP | deep << LEFT | right << RIGHT


@step
def move(state: Array, depth: int, waiting: int, kind: int, relation: int) -> tuple[int, int]:
    """Change the state. Returns the new depth and the number of words waiting."""
    if kind == SHIFT:
        state[depth, STACK] = state[waiting - 1, BUFFER]
        return depth + 1, waiting - 1
    top, below = state[depth - 1, STACK], state[depth - 2, STACK]
    if kind == SWAP:
        state[depth - 2, STACK], state[waiting, BUFFER] = top, below
        return depth - 1, waiting + 1
    head, dependent = (top, below) if kind == LEFT else (below, top)
    state[depth - 2, STACK], state[dependent, HEAD], state[dependent, RELATION] = head, head, relation
    outermost, outwards = (LEFTMOST, -1) if dependent < head else (RIGHTMOST, 1)
    for column in range(outermost, outermost + 2):
        other = state[head, column]
        if dependent != MISSING and (other == MISSING or (dependent - other) * outwards > 0):
            state[head, column], dependent = dependent, other
    return depth - 1, waiting


@step
def look(state: Array, depth: int, waiting: int, view: Array) -> None:
    """Write the 18 words and 12 relations that the classifier sees into `view`."""
    for at in range(3):
        view[at] = state[depth - 1 - at, STACK] if at < depth else MISSING
        view[3 + at] = state[waiting - 1 - at, BUFFER] if at < waiting else MISSING
    for at in range(2):
        first = 6 + 6 * at
        for child in range(4):
            view[first + child] = state[view[at], LEFTMOST + child]
        view[first + 4], view[first + 5] = state[view[first], LEFTMOST], state[view[first + 2], RIGHTMOST]
    for slot in range(LABEL_SLOTS):
        view[WORD_SLOTS + slot] = state[view[WORD_SLOTS - LABEL_SLOTS + slot], RELATION]


@step
def _follow(heads: Heads, relations: Array, head_final: bool, projective: bool, groups: Array, moves: Array) -> int:
    """Write the moves towards a tree while there is room, and count them. Each attached word joins its head's group.

    SWAP is put off while the next word is in the group of s1 (Nivre, Kuhlmann and Hall's lazy oracle).
    """
    size = len(heads)
    state, place, unattached = initial_state(size), projective_order(heads), np.zeros(size, np.int64)
    for word in range(1, size):
        unattached[heads[word]] += 1
    depth, waiting, count = integer(1), integer(size - 1), integer(0)
    while depth > 1 or waiting:
        legal = legal_kinds(state, depth, waiting, head_final, projective)
        top, below = state[depth - 1, STACK], state[depth - 2, STACK]
        kind, dependent = SHIFT, integer(0)
        if legal >> LEFT & 1 and heads[below] == top and not unattached[below]:
            kind, dependent = LEFT, below
        elif legal >> RIGHT & 1 and heads[top] == below and not unattached[top]:
            kind, dependent = RIGHT, top
        elif legal >> SWAP & 1 and place[top] < place[below]:
            kind = SHIFT if waiting and groups[top] == groups[state[waiting - 1, BUFFER]] else SWAP
        if kind == SHIFT and not waiting:
            break
        if count < len(moves):
            look(state, depth, waiting, moves[count])
            moves[count, ACTION], moves[count, LEGAL] = kind + 2 * relations[dependent] * (kind >= LEFT), legal
        unattached[heads[dependent]] -= kind >= LEFT
        depth, waiting = move(state, depth, waiting, integer(kind), relations[dependent])
        count += 1
    for word in range(size):
        groups[word] = word
        while state[groups[word], HEAD] != MISSING:
            groups[word] = state[groups[word], HEAD]
    return count


@kernel
def fill_moves(gold: Array, offsets: Array, constraints: Array, moves: Array) -> int:
    """The oracle's moves for a batch's `gold` heads and relations, with words as rows of `gold`.

    Returns their number, which may be more than there was room for.
    """
    count = 0
    for sentence in range(len(offsets) - 1):
        root, stop = offsets[sentence], offsets[sentence + 1]
        heads, relations = gold[0, root:stop], gold[1, root:stop]
        if heads[1] < 0:
            continue
        head_final, projective = constraints[sentence, 0], constraints[sentence, 1]
        groups = np.zeros(len(heads), np.int64)
        if not projective:
            _follow(heads, relations, head_final, not projective, groups, moves[:0])  # what joins up without SWAP
        own = moves[count:]
        added = _follow(heads, relations, head_final, projective, groups, own)
        for row in range(min(added, len(own))):
            for slot in range(WORD_SLOTS):
                own[row, slot] += root * (own[row, slot] != MISSING)
        count += added
    return count


class ArcStandardDecoder(BatchDecoder):
    """It has one way to decode, whichever decoder is asked for."""

    def __init__(self, manifest: Manifest, weights: Mapping[str, Array]) -> None:
        super().__init__(manifest, {})
        outputs = np.column_stack([weights["actions"], weights["action_bias"]])
        bounds = np.cumsum([len(scheme.relations) for scheme in manifest.schemes])[:-1]
        self._outputs = [np.vstack([outputs[:LEFT], own]) for own in np.split(outputs[LEFT:], 2 * bounds)]
        self._labels = np.split(weights["labels"], bounds)
        self._bias = weights["hidden_bias"]

    def trees(
        self, scores: Ragged, order: Array, word_offsets: Array, scheme: int, decoder: Decoder
    ) -> dict[str, Array]:
        rules = self._schemes[scheme]
        root = -1 if rules.root_relation is None else rules.relations.index(rules.root_relation)
        labels, confidences = np.empty((3, word_offsets[-1]), np.int64), np.empty(word_offsets[-1], np.float64)
        _parse_batch(
            read_only(scores.tables["features"]),
            read_only(scores.tables["upos"]),
            order,
            word_offsets,
            self._bias,
            self._labels[scheme],
            self._outputs[scheme],
            root,
            rules.head_final,
            rules.projective,
            labels,
            confidences,
        )
        columns = {"heads": labels[0], "relations": labels[1], "confidences": confidences}
        return columns | {"upos": labels[2]} if rules.upos else columns


@step
def _hidden_layer(features: Array, view: Array, bias: Array, label_vectors: Array, hidden: Array) -> None:
    """The encoder has already multiplied each word by each slot's weights, so this only adds up and cubes."""
    width = len(bias)
    for unit in range(width):
        hidden[unit] = 0
    for slot in range(WORD_SLOTS):
        if view[slot] != MISSING:
            own = features[view[slot], slot * width :]
            for unit in range(width):
                hidden[unit] += own[unit]
    for unit in range(width):
        hidden[unit] = hidden[unit] * np.float32(1 / FEATURE_SCALE / GAIN) + bias[unit]
    for slot in range(LABEL_SLOTS):
        if view[WORD_SLOTS + slot] != MISSING:
            vector = label_vectors[view[WORD_SLOTS + slot], slot]
            for unit in range(width):
                hidden[unit] += vector[unit]
    for unit in range(width):
        hidden[unit] *= hidden[unit] * hidden[unit]


@step
def _choose(hidden: Array, outputs: Array, legal: int, root_relation: int, is_last: bool) -> tuple[int, int, float]:
    """The best legal move's kind, relation and probability. outputs[action] ends with its bias."""
    best_kind, best_relation, peak, mass = -1, 0, -np.inf, 0.0
    for action in range(len(outputs)):
        kind, relation = (action, 0) if action < LEFT else (LEFT + action % 2, action // 2 - 1)
        if not legal >> kind & 1 or (kind >= LEFT and root_relation >= 0 and (relation == root_relation) != is_last):
            continue
        weights = outputs[action]
        score = weights[len(hidden)]
        for unit in range(len(hidden)):
            score += hidden[unit] * weights[unit]
        if best_kind < 0 or score > peak:
            best_kind, best_relation, peak, mass = kind, relation, score, mass * math.exp(peak - score) + 1
        elif score > peak - 12:
            mass += math.exp(score - peak)
    return best_kind, best_relation, 1 / mass


@kernel
def _parse_batch(
    features: Array,
    upos: Array,
    order: Array,
    word_offsets: Array,
    bias: Array,
    label_vectors: Array,
    outputs: Array,
    root_relation: int,
    head_final: bool,
    projective: bool,
    labels: Array,
    confidences: Array,
) -> None:
    view, hidden = np.empty(ACTION, np.int64), np.empty(len(bias), np.float32)
    first_row = integer(0)
    for sentence in order:
        first = word_offsets[sentence] - 1
        size = word_offsets[sentence + 1] - first
        state, depth, waiting = initial_state(size), integer(1), size - 1
        while depth > 1 or waiting:
            legal = legal_kinds(state, depth, waiting, head_final, projective)
            look(state, depth, waiting, view)
            _hidden_layer(features[first_row:], view, bias, label_vectors, hidden)
            kind, relation, probability = _choose(hidden, outputs, legal, root_relation, depth == 2)
            if kind >= LEFT:
                confidences[first + view[RIGHT - kind]] = int(probability * 1000 + 0.5) / 1000
            depth, waiting = move(state, depth, waiting, kind, relation)
        for word in range(1, size):
            labels[0, first + word], labels[1, first + word] = state[word, HEAD], state[word, RELATION]
            labels[2, first + word] = upos[first_row + word, 0]
        first_row += size
