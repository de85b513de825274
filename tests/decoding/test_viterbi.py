from itertools import product

import numba
import numpy as np
import pytest

from yeonri.decoding.viterbi import best_tags, bio_transitions


@numba.njit
def decode(emissions, transitions, only_constraints):
    tags = np.empty(len(emissions), np.int64)
    best_tags(emissions, transitions, only_constraints, tags)
    return tags


@pytest.mark.parametrize("learnt", [False, True])
@pytest.mark.parametrize("length", range(1, 6))
def test_finds_the_best_legal_sequence(length, learnt):
    names, random = ["O", "B-x", "I-x", "B-y", "I-y"], np.random.default_rng(length)
    sequences = np.array(
        [
            (0, *tags)
            for tags in product(range(5), repeat=length)
            if all(names[b][0] != "I" or names[a][1:] == names[b][1:] for a, b in zip((0, *tags), tags, strict=False))
        ]
    )
    for _ in range(60):
        emissions = random.integers(-128, 128, (length + 1, 5)).astype(np.int8)
        bonus = random.normal(size=(5, 5)).astype(np.float32) * 40 * learnt
        totals = emissions[np.arange(1, length + 1), sequences[:, 1:]].sum(1)
        totals = totals + bonus[sequences[:, 1:], sequences[:, :-1]].sum(1)
        tags = decode(emissions, bio_transitions(2) + bonus, not learnt)
        assert totals[(sequences == tags).all(1)].tolist() == pytest.approx([totals.max()], abs=1e-2)
