import numba
import numpy as np
import pytest

from support.trees import all_trees, is_projective, is_tree
from yeonri.decoding.graph import best_tree, log_probabilities


@numba.njit
def decode(logits, head_final, projective):
    scores = log_probabilities(logits.ravel(), len(logits), head_final)
    heads = np.empty(len(logits), np.int64)
    best_tree(scores, projective, heads)
    return heads, scores


@pytest.mark.parametrize("head_final, projective", [(False, False), (False, True), (True, True)])
@pytest.mark.parametrize("words", range(1, 7))
def test_finds_the_best_of_all_trees(words, head_final, projective):
    trees, random = all_trees(words, head_final, projective), np.random.default_rng(words)
    for trial in range(150):
        logits = random.normal(size=(words + 1, words + 1)).astype(np.float32) * 3
        logits = logits.round() if trial % 3 == 0 else logits  # ties
        heads, _ = decode(logits, head_final, projective)
        totals = logits[np.arange(1, words + 1), trees[:, 1:]].sum(1)
        assert totals[(trees == heads).all(1)].tolist() == pytest.approx([totals.max()], abs=1e-3)


@pytest.mark.parametrize("projective", [False, True])
def test_long_sentences_give_trees_whatever_the_scores(projective):
    random = np.random.default_rng(0)
    for logits in (random.normal(size=(201, 201)) * 50, np.zeros((201, 201)), np.full((60, 60), np.nan)):
        heads, _ = decode(logits.astype(np.float32), False, projective)
        assert is_tree(heads)
        assert not projective or is_projective(heads)


@pytest.mark.parametrize("head_final", [False, True])
def test_scores_are_distributions_over_legal_heads(head_final):
    _, scores = decode(np.random.default_rng(0).normal(size=(9, 9)).astype(np.float32), head_final, True)
    probabilities = np.exp(scores[1:])
    assert probabilities.sum(1) == pytest.approx(1, abs=1e-4)
    assert not np.diagonal(probabilities, 1).any()
    assert np.tril(probabilities[:-1]).any() != head_final
