import os
from pathlib import Path

import numba
import numpy as np
import pytest

from support.tools import ROOT
from support.trees import all_trees, is_valid
from yeonri.decoding.arc_hybrid import ACTION, LEGAL, oracle
from yeonri.decoding.dual import Rule, reconcile
from yeonri.decoding.graph import best_tree, log_probabilities
from yeonri.decoding.layout import ACTIONS, DISTANCES, LEFT, RIGHT, SHIFT, SLOTS, SWAP
from yeonri.decoding.transition import TransitionParser, search, tree_score
from yeonri.formats.corpora import read_corpus

SCHEMES = [(False, False), (False, True), (True, True)]
# Name whole treebanks in YEONRI_TREEBANKS to rebuild every one of their trees too.
TREEBANKS = [ROOT / "tests/fixtures/kaist.conllu", ROOT / "tests/fixtures/klue-dp.tsv"]
TREEBANKS += [Path(path) for path in os.environ.get("YEONRI_TREEBANKS", "").split(os.pathsep) if path]

moves_of = numba.njit(lambda heads, head_final, projective: oracle(heads, head_final, projective))
score_of = numba.njit(lambda parser, heads: tree_score(parser, heads))


@numba.njit
def parse(parser, penalties, beam, probabilities):
    heads = np.empty(len(penalties), np.int64)
    search(parser, penalties, beam, probabilities, heads)
    return heads


@numba.njit
def dual(logits, parser, rule):
    scores = log_probabilities(logits.ravel(), len(logits), parser.head_final)
    graph, heads = np.empty(len(logits), np.int64), np.empty(len(logits), np.int64)
    agreed = np.empty(len(logits) - 1, np.bool_)
    best_tree(np.where(rule.as_in_paper & (scores > -1e8), np.exp(scores), scores), parser.projective, graph)
    rounds, converged = reconcile(scores, parser, rule, heads, agreed)
    return scores, graph, heads, agreed, rounds, converged


def random_parser(random, words, head_final, projective, width=8):
    features = random.integers(-30, 30, (words + 1, SLOTS * width)).astype(np.int8)
    weights = random.normal(size=(2 * DISTANCES + ACTIONS + 1, width)).astype(np.float32)
    weights[2 * DISTANCES : -1] /= 2000
    return TransitionParser(features, weights, head_final, projective)


def replay(moves, words):
    """The textbook system, on lists."""
    stack, buffer, heads = [], [*range(1, words + 1), 0], [0] * (words + 1)
    for move in moves:
        assert move[:4].tolist() == [*[*stack[::-1], 0, 0, 0][:3], buffer[0]]
        assert move[LEGAL] >> move[ACTION] & 1
        if move[ACTION] == SHIFT:
            stack.append(buffer.pop(0))
        elif move[ACTION] == SWAP:
            buffer.insert(1, stack.pop())
        else:
            word = stack.pop()
            heads[word] = {LEFT: buffer, RIGHT: stack[::-1]}[move[ACTION]][0]
    assert (stack, buffer) == ([], [0])
    return heads


@pytest.mark.parametrize("head_final, projective", SCHEMES)
def test_oracle_rebuilds_every_small_tree(head_final, projective):
    for words in range(1, 7):
        for heads in all_trees(words, head_final, projective):
            assert replay(moves_of(heads, head_final, projective), words) == heads.tolist()


@pytest.mark.parametrize("path", TREEBANKS, ids=lambda path: path.name)
def test_oracle_rebuilds_a_treebank(path):
    for example in read_corpus(path):
        heads = [0, *example.heads]
        assert replay(moves_of(np.array(heads), False, False), len(example.heads)) == heads


@pytest.mark.parametrize("head_final, projective", SCHEMES)
def test_search_always_ends_in_a_tree_of_the_scheme(head_final, projective):
    random = np.random.default_rng(1)
    for words in [*range(1, 30), 120]:
        parser = random_parser(random, words, head_final, projective)
        parser.weights[-1, SWAP] += 20 * (words % 2)  # a parser that would swap for ever
        for beam, probabilities in ((1, True), (1, False), (4, False)):
            heads = parse(parser, random.normal(size=(words + 1, words + 1)).astype(np.float32), beam, probabilities)
            assert is_valid(heads, head_final=head_final, projective=projective)


def test_a_wide_beam_finds_the_most_probable_head_final_tree():
    random, trees = np.random.default_rng(2), all_trees(5, True, True)
    for _ in range(30):
        parser = random_parser(random, 5, True, True)
        parser.weights[2 * DISTANCES :] /= 3
        scores = [score_of(parser, heads) for heads in trees]
        assert np.exp(scores).sum() == pytest.approx(1, abs=1e-3)
        assert parse(parser, np.zeros((6, 6), np.float32), 64, False).tolist() == trees[np.argmax(scores)].tolist()


@pytest.mark.parametrize("head_final, projective", SCHEMES)
@pytest.mark.parametrize("as_in_paper", [False, True])
def test_dual_decomposition_reports_what_happened(head_final, projective, as_in_paper):
    random, outcomes = np.random.default_rng(3), set()
    rule = Rule(20, 4, 2.0, 0.5, as_in_paper)
    for words in [1, 2, 3, 4, 5, 6, 12] * 12:
        parser = random_parser(random, words, head_final, projective)
        logits = random.normal(size=(words + 1, words + 1)).astype(np.float32)
        scores, graph, heads, agreed, rounds, converged = dual(logits, parser, rule)
        alone = parse(parser, np.zeros_like(scores), rule.beam, as_in_paper)
        assert is_valid(heads, head_final=head_final, projective=projective)
        assert agreed.tolist() == (graph == alone)[1:].tolist()
        assert (rounds == 1) == agreed.all()
        assert converged or rounds == rule.rounds
        if not converged and not as_in_paper:
            joint = [2 * scores[range(1, words + 1), t[1:]].sum() + score_of(parser, t) for t in (heads, graph, alone)]
            assert joint[0] >= max(joint) - 1e-3
        outcomes.add((rounds > 1, converged))
    assert outcomes == {(False, True), (True, True), (True, False)}
