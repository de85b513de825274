import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from udtools import udeval

from support.tools import ROOT
from yeonri.cli import main
from yeonri.columns import Columns, Span
from yeonri.document import Sentence
from yeonri.formats import conllu
from yeonri.formats.corpora import Example, read_corpus
from yeonri.training.evaluation import Report, paired_interval, score

GOLD = ROOT / "tests/fixtures/kaist.conllu"


@pytest.mark.parametrize("scheme, joined", [("ud", 1), ("ud", 2), ("sejong", 1)])
def test_agrees_with_udeval_even_when_words_and_sentences_are_cut_otherwise(parser, tmp_path, scheme, joined):
    examples = list(read_corpus(GOLD))
    spans = [Span(" ".join(e.span.text for e in examples[at : at + joined])) for at in range(0, len(examples), joined)]
    sentences = list(parser.parse_spans(spans, scheme=scheme, morphemes=False))
    (tmp_path / "ours.conllu").write_text("".join(map(conllu.render, sentences)), encoding="utf-8")
    official = udeval.evaluate(
        udeval.load_conllu_file(str(GOLD)), udeval.load_conllu_file(str(tmp_path / "ours.conllu"))
    )
    ours = score(examples, sentences).scores
    assert 0 < ours["uas"] < 100
    for name in ("Words", "UPOS", "UAS", "LAS"):
        assert ours.get(name.lower(), 0) == pytest.approx(100 * official[name].f1)


def test_entity_f1_wants_exact_spans_and_averages_over_types():
    text = "민수와 영희가 부산에 갔다"
    gold = Example(1, "", Span(text), entities=[(0, 2, "PS"), (4, 6, "PS"), (8, 10, "LC")])
    found = {"entity_starts": [0, 4, 8], "entity_ends": [2, 7, 10], "entity_labels": [1, 1, 0]}
    columns = Columns("sejong", entity_names=["LC", "PS"], word_counts=[0], entity_counts=[3], **found)
    scores = score([gold], [Sentence(text, 0, columns, 0)]).scores
    assert scores["entity_types"] == {"LC": 100, "PS": 50}
    assert (scores["entity_f1"], scores["entity_micro_f1"]) == (75, pytest.approx(200 / 3))


def test_the_paired_interval_matches_the_normal_approximation():
    gains = np.random.default_rng(0).integers(-1, 3, 900)
    baseline = Report({}, np.tile([10, 7, 6], (900, 1)))
    ours = replace(baseline, attached=baseline.attached + gains[:, None] * [0, 1, 0])
    mean, margin = 10 * gains.mean(), 1.96 * 10 * gains.std() / 30
    interval = paired_interval(ours, baseline)
    assert interval == {"uas": pytest.approx([mean, mean - margin, mean + margin], abs=0.05), "las": [0, 0, 0]}


@pytest.mark.parametrize(
    "file, scheme, measure",
    [("kaist.conllu", "ud", "las"), ("klue-dp.tsv", "sejong", "las"), ("klue-ner.tsv", "sejong", "entity_f1")],
)
def test_the_command_picks_the_scheme_and_the_bundled_model_knows_its_training_data(file, scheme, measure):
    result = CliRunner().invoke(main, ["evaluate", str(GOLD.with_name(file)), "--json"])
    report = json.loads(result.stdout)
    assert report["scheme"] == scheme
    assert report["decoders"]["dual"][measure] > 80


def test_the_command_compares_decoders():
    result = CliRunner().invoke(
        main, ["evaluate", str(GOLD), "--decoder", "graph", "--decoder", "dual", "--given", "nothing"]
    )
    assert "UAS over graph" in result.stdout
