import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from udtools import udeval

from support.handmade import sentence
from support.tools import ROOT
from yeonri.cli import main
from yeonri.columns import Columns, Span
from yeonri.document import Sentence
from yeonri.formats import conllu
from yeonri.formats.corpora import Example, read_corpus
from yeonri.training.comparison import mistakes
from yeonri.training.evaluation import Report, Tally, paired_interval, score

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


@pytest.fixture
def as_gold(tmp_path):
    def as_gold(*sentences):
        (tmp_path / "gold.conllu").write_text("".join(map(conllu.render, sentences)), encoding="utf-8")
        return list(read_corpus(tmp_path / "gold.conllu"))

    return as_gold


def test_each_label_is_tallied_and_each_mistake_listed(as_gold):
    gold = as_gold(
        sentence("비가 2 NP_SBJ; 온다 0 VP"),
        sentence(
            "민수가 6 NP_SBJ; 어제 6 NP_AJT; 서울 4 NP; 시청에서 6 NP_AJT; 책을 6 NP_OBJ; ~샀다 0 VP",
            entities=[("민수", "PS"), ("어제", "DT"), ("서울 시청", "OG")],
        ),
    )
    found = [
        sentence("비가 2 NP_SBJ; 온다 0 VP", entities=[("비", "PS")]),
        sentence(
            "민수가 5 NP_SBJ; 어제 3 NP_AJT; 서울 4 NP_MOD; 시청에서 5 NP_AJT; 책을샀다 0 VP",
            entities=[("민수", "LC"), ("서울", "OG")],
        ),
    ]
    report = score(gold, found)
    assert report.relations["NP_SBJ"] == Tally(gold=2, found=2, right=1)
    assert report.relations["NP_MOD"] == Tally(gold=0, found=1, right=0)
    assert report.entity_types["PS"] == Tally(gold=1, found=1, right=0)
    assert [(m.line, m.kind, m.word, m.text, m.expected, m.found) for m in mistakes(gold, found)] == [
        (1, "entity", None, "비", "", "[PS 비]"),
        (7, "head", 1, "민수가", "NP_SBJ of 샀다", "NP_SBJ of 책을샀다"),
        (7, "head", 2, "어제", "NP_AJT of 샀다", "NP_AJT of 서울"),
        (7, "relation", 3, "서울", "NP", "NP_MOD"),
        (7, "head", 4, "시청에서", "NP_AJT of 샀다", "NP_AJT of 책을샀다"),
        (7, "word", 5, "책을", "책을", "책을샀다"),
        (7, "word", 6, "샀다", "샀다", "책을샀다"),
        (7, "entity", None, "민수", "[PS 민수]", "[LC 민수]"),
        (7, "entity", None, "어제", "[DT 어제]", ""),
        (7, "entity", None, "서울 시청", "[OG 서울 시청]", "[OG 서울]"),
    ]


def test_what_a_sentence_does_not_label_is_not_held_against_the_parser(as_gold):
    parsed = [sentence("민수가 2 NP_SBJ; 온다 0 VP", entities=[("민수", "PS")])] * 2
    first, second = as_gold(*parsed)
    gold = [first._replace(entities=None), second._replace(heads=None, relations=None)]
    scores = score(gold, parsed).scores
    assert (scores["las"], scores["entity_f1"], mistakes(gold, parsed)) == (100, 100, [])


def test_the_tallies_and_the_errors_add_up_to_the_scores():
    arguments = ["evaluate", str(GOLD), "--given", "words", "--by-label", "--errors"]
    result = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["decoders"]["dual"]
    gold, right = (sum(tally[name] for tally in result["by_relation"].values()) for name in ("gold", "right"))
    assert (result["words"], result["las"]) == (100, pytest.approx(100 * right / gold))
    assert sum(error["kind"] in ("head", "relation") for error in result["errors"]) == gold - right > 0
    printed = CliRunner().invoke(main, arguments).stdout
    assert printed.count(f"\n{GOLD}:") == len(result["errors"])
    assert "Precision" in printed and "\n  punct " in printed


def test_words_cannot_be_given_where_the_file_has_none():
    result = CliRunner().invoke(main, ["evaluate", str(GOLD.with_name("klue-ner.tsv")), "--given", "words"])
    assert result.exit_code and "does not mark its words" in result.output


def test_spacing_is_repaired_unless_it_is_kept(as_gold, tmp_path):
    as_gold(sentence("가격이 2 NP_SBJ; ~싸고 4 VP; 품질이 4 NP_SBJ; ~좋아요 0 VP"))

    def words_f1(*flags):
        result = CliRunner().invoke(main, ["evaluate", str(tmp_path / "gold.conllu"), "--json", *flags])
        return json.loads(result.stdout)["decoders"]["dual"]["words"]

    assert (words_f1(), words_f1("--spacing", "keep")) == (100, 0)
