import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from yeonri.cli.train import train
from yeonri.formats.corpora import read_corpus
from yeonri.morphology.reader import analyser
from yeonri.morphology.reader.features import look_around, rows_of
from yeonri.morphology.reader.network import Reader
from yeonri.nn.reader import Settings
from yeonri.training.reader import examples, labelling, run
from yeonri.training.reader.export import export
from yeonri.training.reader.inventory import readings_in

FIXTURES = Path(__file__).parents[1] / "fixtures"
SENTENCES = [example.span.text for name in ("kaist.conllu", "klue-dp.tsv") for example in read_corpus(FIXTURES / name)]
LINES = [
    *SENTENCES[:30],
    "난 친구를 도왔다.",
    "생각건대 몰랐던 일이에요",
    "가격이 싸고 품질이 좋아요",
    "가격이싸고 좋아요",
] * 4
TOY = {"width": 64, "pairs": 4096, "triples": 4096, "cues": 4096}


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("\n".join(LINES), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def prepared(text):
    return run.prepared(list(labelling.label([text], text.parent / "shards")), Settings(**TOY))


def test_readings_spell_kiwis_morphemes():
    analysed = labelling.analysed(LINES)
    at = np.flatnonzero(analysed.codes != ord(" "))
    opens, places = np.zeros(len(at), np.bool_), np.arange(len(analysed.codes))
    forms, tags, starts, *_ = analyser.spell(
        at.astype(np.int32), readings_in(analysed), opens, at, analysed.codes, places
    )
    assert forms.tolist() == analysed.forms.tolist()
    assert (tags.tolist(), starts.tolist()) == (analysed.tags.tolist(), analysed.starts.tolist())


def test_labelling_goes_on_where_it_stopped(text, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD", 50)
    first = next(labelling.label([text], tmp_path))
    written = first.stat().st_mtime_ns
    shards = list(labelling.label([text], tmp_path))
    assert (shards[0], first.stat().st_mtime_ns) == (first, written)
    assert sum(len(labelling.Analysed.open(shard).closed) for shard in shards) == len(LINES)


def test_a_careless_sentence_does_not_teach_that_words_are_joined(prepared):
    _, store = prepared
    careful, careless = (store.cut(at, at + 1).tables["words"][:, examples.MARKS] for at in (32, 33))
    assert not (careful & examples.DOUBTFUL).any()
    assert careless[3] & examples.DOUBTFUL
    assert not careless[2] & examples.DOUBTFUL  # a particle never follows a space


def test_sentences_are_retyped_in_each_way(prepared):
    inventory, store = prepared
    letters = {number: chr(code) for code, number in enumerate(inventory.alphabet.tolist())}
    table, spaced, offsets = examples.retyped(store.take(np.full(2000, 32)), np.random.default_rng(0))
    typed = [" " * space + letters[number] for number, space in zip(table[:, 0].tolist(), spaced.tolist(), strict=True)]
    found = {"".join(typed[first:stop]).strip() for first, stop in pairwise(offsets)}
    plain = "가격이 싸고 품질이 좋아요"
    forms = [plain, plain.replace(" ", ""), "가격싸고 품질좋아요", f"{plain} {plain}", "품질"]
    assert {"".join(letters[inventory.alphabet[ord(c)]] if c != " " else c for c in form) for form in forms} <= found
    assert not any("." in text for text in found)


def test_the_exported_graph_scores_as_the_network_does(prepared, tmp_path):
    inventory, store = prepared
    settings, everything = Settings(**TOY), np.arange(len(store))
    torch.manual_seed(0)
    network = run.new_network(settings, inventory).eval()
    for table in network.pairs, network.triples:
        torch.nn.init.normal_(table.weight)
    export(network, inventory, examples.RetypedBatches(store, everything, settings)[everything], tmp_path)
    analysed = labelling.analysed(LINES)
    rows = rows_of(analysed.codes, analysed.char_offsets[:-1], analysed.char_offsets[1:], inventory.alphabet)
    inputs = look_around(rows.numbers, rows.spaced, rows.offsets, settings.pairs, settings.triples)
    expected = network(*(torch.from_numpy(array).long() for array in inputs)).detach().numpy()
    found = np.concatenate([scores for _, scores in Reader(tmp_path).scores(rows)])
    assert np.abs(found - expected).mean() < 0.05 * expected.std()


def test_a_toy_reader_learns_its_text_and_can_be_used(text, tmp_path):
    changes = [f"network.{name}={value}" for name, value in TOY.items()]
    changes += ["training.epochs=25", "training.batch_words=1000", "training.optimiser=adamw"]
    arguments = ["reader", "--text", str(text), "--out", str(tmp_path / "toy")]
    result = CliRunner().invoke(train, [*arguments, *(f"--set={change}" for change in changes)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert [path.name for path in tmp_path.iterdir()] == ["toy"]
    assert "model-labelled" in (tmp_path / "toy" / "README.md").read_text(encoding="utf-8")
    program = """
from yeonri.columns import Span
from yeonri.morphology.reader import ReaderAnalyser, network
from yeonri.segmentation.words import tokenize
found = ReaderAnalyser().analyse(tokenize([Span("가격이 싸고 품질이 좋아요")], split_punctuation=False))
print(len(network.shared_reader().tables.pairs), *(tag[0] for tag in found.tags.tolist()))
"""
    environment = os.environ | {"YEONRI_READER": str(tmp_path / "toy")}
    used = subprocess.run([sys.executable, "-c", program], env=environment, check=True, capture_output=True, text=True)
    assert used.stdout.strip() == "4096 N J V E N J V E"


def test_too_little_text_is_refused(tmp_path):
    (tmp_path / "text.txt").write_text("비가 온다.\n", encoding="utf-8")
    result = CliRunner().invoke(train, ["reader", "--text", str(tmp_path / "text.txt"), "--out", str(tmp_path / "toy")])
    assert "at least 20 sentences" in str(result.exception)
