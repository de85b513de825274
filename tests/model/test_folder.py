import json
import re
import shutil
from functools import reduce
from operator import getitem

import pytest

import yeonri
from support.toys import FIXTURES, KAIST, KLUE_DP, KLUE_NER
from yeonri.encoders.eager import EagerEncoder
from yeonri.formats.corpora import read_corpus
from yeonri.model import BUNDLED, CARD, GRAPH, MANIFEST, Model, seal
from yeonri.nn.network import load_network
from yeonri.training.evaluation import raw_spans, score
from yeonri.training.export.destination import check_destination


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


def edit(folder, change):
    manifest = json.loads((folder / MANIFEST).read_bytes())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


def test_the_bundled_model_is_small_and_holds_no_pickle():
    files = list(BUNDLED.iterdir())
    assert sum(path.stat().st_size for path in files) <= 30_000_000
    assert {path.suffix for path in files} == {".json", ".md", ".onnx", ".safetensors"}


def test_the_card_and_decoder_settings_may_be_edited_and_other_files_added(folder):
    (folder / CARD).write_text("Ours.")
    (folder / "scores.json").write_text("{}")
    edit(folder, lambda manifest: manifest["decoding"].update(beam=1, step=1))
    assert len(yeonri.load(folder, morphemes=False).parse("비가 온다.")[0]) == 2


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda folder: (folder / MANIFEST).unlink(), "not a model folder"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "not a valid manifest"),
        (lambda folder: (folder / GRAPH).unlink(), "incomplete"),
        (lambda folder: (folder / GRAPH).write_bytes(b"cut short"), "damaged"),
        (lambda folder: edit(folder, lambda manifest: manifest["entity_labels"].reverse()), "changed after export"),
        (lambda folder: edit(folder, lambda manifest: manifest.update(format_version=99)), "upgrade Yeonri"),
        (lambda folder: edit(folder, lambda manifest: manifest.update(normaliser=99)), "upgrade Yeonri"),
        (lambda folder: edit(folder, lambda manifest: manifest["decoding"].update(beam=0)), "at least 1"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(folder, damage, message):
    damage(folder)
    with pytest.raises(yeonri.ModelError, match=message):
        yeonri.load(folder)


def put(manifest, path, value):
    *parents, last = (int(part) if part.isdigit() else part for part in re.findall(r"\w+", path))
    reduce(getitem, parents, manifest)[last] = value


@pytest.mark.parametrize(
    "path, value",
    [
        ("decoding.graph_weight", float("nan")),
        ("decoding.graph_weight", -1),
        ("decoding.step", 1e300),
        ("decoding.step", "2"),
        ("decoding.beam", True),
        ("decoding.beam", 10**9),
        ("decoding.width", 2),
        ("decoding", []),
        ("schemes[1].head_final", True),
        ("schemes[1].root_relation", "top"),
        ("schemes[0].relations", "NP"),
        ("schemes", []),
        ("network.kind", None),
        ("outputs.features.rows", "lines"),
        ("files[0]", 3),
        ("format_version", "1"),
    ],
)
def test_a_bad_value_is_refused_by_its_field(folder, path, value):
    edit(folder, lambda manifest: (put(manifest, path, value), manifest.pop("seals", None)))
    with pytest.raises(yeonri.ModelError, match=re.escape(path)):
        yeonri.load(folder)


@pytest.mark.parametrize(
    "path, value",
    [("schemes[0].split_punctuation", True), ("schemes[1].projective", True), ("schemes[1].root_relation", None)],
)
def test_what_training_fixed_may_not_be_edited(folder, path, value):
    seal(folder, Model.open(folder).manifest)
    edit(folder, lambda manifest: put(manifest, path, value))
    with pytest.raises(yeonri.ModelError, match=re.escape(path) + " was changed"):
        yeonri.load(folder)


def test_training_does_not_replace_a_folder_that_holds_a_users_file(folder):
    check_destination(folder)
    (folder / "scores.json").write_text("{}")
    with pytest.raises(yeonri.InputError, match="would delete"):
        check_destination(folder)


@pytest.mark.parametrize("encoder", ["onnx", "torch"])
def test_a_folder_of_format_1_still_opens_whole(encoder):
    parser = yeonri.load(FIXTURES / "model-format-1", morphemes=False)
    if encoder == "torch":  # the weights that CUDA and fine-tuning start from
        parser.encoder = EagerEncoder(load_network(parser.pipeline.model), parser.pipeline.model.manifest)
    for corpus, scheme, measure in ((KAIST, "ud", "las"), (KLUE_DP, "sejong", "las"), (KLUE_NER, "ud", "entity_f1")):
        examples = list(read_corpus(corpus))
        assert score(examples, list(parser.parse_spans(raw_spans(examples), scheme=scheme))).scores[measure] > 90
