"""Whatever the network says, a scheme with `valid_ud` gives trees that UD's own validator accepts."""

import re
import subprocess
import sys
from dataclasses import replace

import numba
import numpy as np
import pytest

from yeonri.decoding.ud import follow_guidelines, guidelines_for
from yeonri.model import Model

SCHEME = replace(next(scheme for scheme in Model.open().manifest.schemes if scheme.name == "ud"), valid_ud=True)
RULES = guidelines_for(SCHEME)


@numba.njit
def follow(rules, scores, heads, relations, tags):
    follow_guidelines(rules, scores, heads, relations, tags)


def mended(words, scores=None):
    """From and to (head, relation, tag) for each word."""
    heads = np.array([0, *(head for head, _, _ in words)])
    relations = np.array([SCHEME.relations.index(relation) for _, relation, _ in words])
    tags = np.array([SCHEME.upos.index(tag) for _, _, tag in words])
    follow(RULES, np.zeros((len(heads),) * 2) if scores is None else scores, heads, relations, tags)
    return [(h, SCHEME.relations[r], SCHEME.upos[t]) for h, r, t in zip(heads[1:], relations, tags, strict=True)]


def test_each_kind_of_fault_is_mended_and_nothing_else():
    valid = [(2, "nsubj", "NOUN"), (0, "root", "VERB"), (2, "aux", "AUX")]
    assert mended(valid) == valid
    assert mended([*valid, (3, "case", "ADP")]) == [*valid, (2, "case", "ADP")]
    assert mended([*valid, (2, "advmod", "NOUN")]) == [*valid, (2, "obl", "NOUN")]
    assert mended([*valid, (2, "aux", "VERB")]) == [*valid, (2, "compound", "VERB")]
    assert mended([*valid, (1, "obl", "ADV")]) == [*valid, (1, "nmod", "ADV")]


def test_a_crossing_comma_gets_its_likeliest_valid_head():
    words = [(3, "compound", "NOUN"), (4, "punct", "PUNCT"), (4, "nsubj", "NOUN"), (0, "root", "VERB")]
    for liked in (1, 3):
        scores = np.zeros((5, 5))
        scores[2, 4], scores[2, liked] = 2, 1
        assert mended(words, scores)[1] == (liked, "punct", "PUNCT")


def test_other_schemes_have_no_rules():
    assert len(guidelines_for(replace(SCHEME, valid_ud=False)).relation) == 0


def test_random_trees_come_out_valid(tmp_path):
    pytest.importorskip("udtools")
    random, blocks = np.random.default_rng(0), []
    relations = [name for name in SCHEME.relations if name != "root"]
    for number in range(300):
        order = random.permutation(random.integers(1, 10)) + 1
        heads = {word: random.choice(order[:at]) if at else 0 for at, word in enumerate(order)}
        words = [
            (head, random.choice(relations) if head else "root", random.choice([*SCHEME.upos, "PUNCT"]))
            for _, head in sorted(heads.items())
        ]
        rows = [
            f"{at}\t말\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
            for at, (head, relation, tag) in enumerate(mended(words, random.random((len(words) + 1,) * 2)), 1)
        ]
        blocks.append(f"# sent_id = {number}\n# text = {' '.join('말' * len(words))}\n{''.join(rows)}\n")
    (tmp_path / "trees.conllu").write_text("".join(blocks), encoding="utf-8")
    command = [sys.executable, "-m", "udtools.cli", "--lang=ko", "--level=3", "--max-err=0", tmp_path / "trees.conllu"]
    report = subprocess.run(command, capture_output=True, text=True)
    faults = re.findall(r"\[L\d (?!WARNING)\w+ ([\w-]+)\]", report.stdout + report.stderr)
    left_alone = {"too-many-subjects", "too-many-objects", "rel-upos-fixed"}
    assert "***" in report.stdout + report.stderr and [fault for fault in faults if fault not in left_alone] == []
