"""The bundled model on sentences that it never saw. The floors lie a few errors below what it scores."""

import re
import subprocess
import sys

import pytest

from support.toys import FIXTURES
from yeonri.formats import conllu
from yeonri.formats.corpora import read_corpus
from yeonri.training.evaluation import raw_spans, score


@pytest.mark.parametrize(
    ("name", "scheme", "figure", "floor"),
    [
        ("kaist-dev-2.16.conllu", "ud", "las", 87),
        ("kaist-dev-2.16.conllu", "ud", "upos", 94),
        ("klue-dp-dev.tsv", "sejong", "las", 87),
        ("klue-ner-dev.tsv", "sejong", "entity_micro_f1", 82),
        ("klue-ner-dev.tsv", "ud", "entity_micro_f1", 82),
    ],
)
def test_held_out_accuracy(parser, name, scheme, figure, floor):
    examples = list(read_corpus(FIXTURES / name))
    sentences = list(parser.parse_spans(raw_spans(examples), scheme=scheme, morphemes=False))
    assert score(examples, sentences).scores[figure] >= floor


def test_its_ud_trees_pass_the_validator_at_level_5(parser, tmp_path):
    pytest.importorskip("udtools")
    texts = [example.span.text for example in read_corpus(FIXTURES / "kaist-dev-2.16.conllu")]
    document = parser.parse("\n".join([*texts, "코끼리가 코가 길다."]), scheme="ud", split="lines")
    assert any(word.upos == "AUX" and len(word.morphemes) > 1 for sentence in document for word in sentence)
    (tmp_path / "trees.conllu").write_text("".join(map(conllu.render, document)), encoding="utf-8")
    command = [sys.executable, "-m", "udtools.cli", "--lang=ko", "--level=5", tmp_path / "trees.conllu"]
    report = subprocess.run(command, capture_output=True, text=True)
    assert re.search(r"\*\*\* PASSED", report.stdout + report.stderr), report.stderr
