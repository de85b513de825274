"""Decoding a whole batch in one compiled call for trees and one for entities."""

import math
from collections.abc import Mapping

import numpy as np
from safetensors.numpy import load_file

from yeonri.decoding.dual import Rule, reconcile
from yeonri.decoding.graph import best_tree, log_probabilities
from yeonri.decoding.layout import FEATURE_SCALE
from yeonri.decoding.relations import label_arcs
from yeonri.decoding.transition import TransitionParser, search
from yeonri.decoding.ud import Guidelines, follow_guidelines, guidelines_for
from yeonri.decoding.viterbi import best_tags, bio_transitions
from yeonri.model import HEADS, Manifest, Model
from yeonri.model.compiled import integer, kernel
from yeonri.model.ragged import Array, Ragged
from yeonri.options import Decoder

GRAPH, TRANSITION, DUAL = range(3)
HEAD, RELATION, UPOS = range(3)
"""The rows of `labels`."""


class BatchDecoder:
    """`scores` holds the sentences `order` of a batch, in that order. Results come in the batch's own order."""

    def __init__(self, manifest: Manifest, weights: Mapping[str, Array]) -> None:
        self._schemes = manifest.schemes
        self._guidelines = [guidelines_for(scheme) for scheme in manifest.schemes]
        settings = manifest.decoding
        dual = Rule(settings.rounds, settings.beam, float(settings.graph_weight), float(settings.step), False)
        self._rules = {
            "graph": (GRAPH, dual),
            "transition": (TRANSITION, dual),
            "dual": (DUAL, dual),
            "dual-paper": (DUAL, Rule(settings.paper_rounds, 1, 1.0, float(settings.paper_step), True)),
        }
        if "relation.weight" in weights:
            # The scale of the int8 features is folded into the weights.
            relations = np.column_stack([weights["relation.weight"] / FEATURE_SCALE, weights["relation.bias"]])
            self._relations = np.split(relations, np.cumsum([len(scheme.relations) for scheme in self._schemes]))
            actions = weights["action.weight"] / FEATURE_SCALE**2
            bias = np.resize(weights["action.bias"], actions.shape[1])
            self._transitions = np.vstack([weights["distances.weight"] * FEATURE_SCALE, actions, bias])
        self._only_constraints = "entity_transitions" not in weights
        self._entity_transitions = bio_transitions(len(manifest.entity_labels))
        if not self._only_constraints:
            self._entity_transitions += weights["entity_transitions"] * FEATURE_SCALE

    def trees(
        self, scores: Ragged, order: Array, word_offsets: Array, scheme: int, decoder: Decoder
    ) -> dict[str, Array]:
        """The tree columns of `Columns`."""
        rules, (method, rule) = self._schemes[scheme], self._rules[decoder]
        root = -1 if rules.root_relation is None else rules.relations.index(rules.root_relation)
        sentences, words = len(word_offsets) - 1, word_offsets[-1]
        labels, confidences = np.empty((3, words), np.int64), np.empty(words, np.float64)
        agreed, rounds, converged = (
            np.empty(words, np.bool_),
            np.zeros(sentences, np.int64),
            np.zeros(sentences, np.bool_),
        )
        _decode_trees(
            read_only(scores.tables["arcs"].ravel()),
            read_only(scores.tables["features"]),
            read_only(scores.tables["upos"]),
            order,
            word_offsets,
            self._transitions,
            self._relations[scheme],
            root,
            rules.head_final,
            rules.projective,
            self._guidelines[scheme],
            method,
            rule,
            labels,
            confidences,
            agreed,
            rounds,
            converged,
        )
        columns = {"heads": labels[HEAD], "relations": labels[RELATION], "confidences": confidences}
        if rules.upos:
            columns["upos"] = labels[UPOS]
        if method == DUAL:
            columns |= {"agreed": agreed, "rounds": rounds, "converged": converged}
        return columns

    def entities(self, scores: Ragged, order: Array, unit_offsets: Array) -> tuple[Array, Array, Array]:
        """Each entity's first unit, last unit and label."""
        tags = np.zeros(unit_offsets[-1] + 1, np.int64)
        emissions = read_only(scores.tables["entities"])
        _decode_tags(emissions, order, unit_offsets, self._entity_transitions, self._only_constraints, tags)
        firsts = (tags & 1).nonzero()[0]
        continues = (tags > 0) & (tags & 1 == 0)
        lasts = ((tags[:-1] > 0) & ~continues[1:]).nonzero()[0]
        return firsts, lasts, tags[firsts] >> 1


def open_decoder(model: Model) -> BatchDecoder:
    weights = load_file(model.folder / HEADS)
    if model.manifest.network["kind"] == "arc_standard":
        from yeonri.decoding.arc_standard import ArcStandardDecoder

        return ArcStandardDecoder(model.manifest, weights)
    return BatchDecoder(model.manifest, weights)


def read_only(table: Array) -> Array:
    """A read-only view: Numba would compile again for writable arrays, and Triton's replies are not."""
    view = table.view()
    view.setflags(write=False)
    return view


@kernel
def _decode_trees(
    arcs: Array,
    features: Array,
    upos: Array,
    order: Array,
    word_offsets: Array,
    transition_weights: Array,
    relation_weights: Array,
    root_relation: int,
    head_final: bool,
    projective: bool,
    guidelines: Guidelines,
    method: int,
    rule: Rule,
    labels: Array,
    confidences: Array,
    agreed: Array,
    rounds: Array,
    converged: Array,
) -> None:
    """Fill the last five arrays. For 비가 온다, labels[HEAD] is [2, 0], and `confidences` has two values too."""
    first_row = first_arc = integer(0)
    for sentence in order:
        first = word_offsets[sentence]
        size = word_offsets[sentence + 1] - first + 1
        arc_scores = log_probabilities(arcs[first_arc:], size, head_final)
        word_features = features[first_row : first_row + size]
        parser = TransitionParser(word_features, transition_weights, head_final, projective)
        heads = np.empty(size, np.int64)
        if method == DUAL:
            rounds[sentence], converged[sentence] = reconcile(arc_scores, parser, rule, heads, agreed[first:])
        elif method == GRAPH:
            best_tree(arc_scores, projective, heads)
        else:
            penalties = np.empty((size, size), np.float32)
            for word in range(size):
                for head in range(size):
                    penalties[word, head] = 0
            search(parser, penalties, rule.beam, rule.as_in_paper, heads)
        label_arcs(word_features, relation_weights, root_relation, heads, labels[RELATION, first:])
        for word in range(1, size):
            labels[UPOS, first + word - 1] = upos[first_row + word, 0]
        if len(guidelines.relation):
            follow_guidelines(guidelines, arc_scores, heads, labels[RELATION, first:], labels[UPOS, first:])
        for word in range(1, size):
            labels[HEAD, first + word - 1] = heads[word]
            confidences[first + word - 1] = int(math.exp(arc_scores[word, heads[word]]) * 1000 + 0.5) / 1000
        first_row, first_arc = first_row + size, first_arc + size * size


@kernel
def _decode_tags(
    emissions: Array, order: Array, unit_offsets: Array, transitions: Array, only_constraints: bool, tags: Array
) -> None:
    """Fill `tags`. For the root and 서울에, with a place as type 1, they are [0, 3, 4, 0]."""
    first_row = integer(0)
    for sentence in order:
        first, count = unit_offsets[sentence], unit_offsets[sentence + 1] - unit_offsets[sentence]
        best_tags(emissions[first_row : first_row + count], transitions, only_constraints, tags[first:])
        first_row += count
