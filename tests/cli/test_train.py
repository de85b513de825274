"""`yeonri train` refuses a bad request before it trains."""

import subprocess
import sys

import pytest

from support.toys import KAIST, KLUE_NER, refusal
from yeonri.training.recipe import read_recipe, recipe_names
from yeonri.training.settings import TABLES, checked, types_of

WITHOUT_EXTRA = (
    "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'gensim', 'onnx', 'onnxscript']));"
    "from yeonri.cli import main; main()"
)


def test_recipes_are_listed_without_the_training_extra(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_EXTRA, "train", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    listed = [line.split()[0] for line in run("--list").stdout.splitlines()]
    assert listed == recipe_names() and {"arc-standard", "bert-dual", "compact", "lstm-dual"} < set(listed)
    failed = run("compact", "--train", KAIST, "--out", "model")
    assert failed.returncode == 1 and "`train` extra" in failed.stderr and "Traceback" not in failed.stderr


def test_settings_take_the_recipes_types():
    changes = ["featuriser.encoder=my/model", "training.optimiser='muon'", "training.epochs=2", "network.layers=1e0"]
    recipe = read_recipe("bert-dual", variant="cuda", changes=[*changes, "training.loss_weights.upos=0"])
    assert (recipe.featuriser["encoder"], recipe.training["optimiser"]) == ("my/model", "muon")
    assert repr((recipe.training["epochs"], recipe.network["layers"])) == "(2.0, 1)"
    assert recipe.training["loss_weights"]["upos"] == 0 and recipe.training["loss_weights"]["arcs"] == 1
    assert read_recipe("bert-dual", changes=["featuriser.encoder=2024"]).featuriser["encoder"] == "2024"


@pytest.mark.parametrize("name", recipe_names())
@pytest.mark.parametrize("variant", ["", "cuda", "init"])
def test_every_recipe_ends(name, variant):
    schedule = read_recipe(name, variant=variant).training
    assert min(schedule["epochs"], schedule["minutes"]) < 1000


@pytest.mark.parametrize("name", recipe_names())
@pytest.mark.parametrize("variant", ["", "cuda", "init"])
def test_every_setting_is_declared_and_has_its_type(name, variant):
    recipe = read_recipe(name, variant=variant)
    for title, table in TABLES.items():
        values, kinds = getattr(recipe, title), types_of(table)
        for setting in values.keys() - {"kind"}:
            assert checked(values[setting], kinds[setting]) == values[setting]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nothing", "unknown recipe 'nothing': choose from arc-standard"),
        ("compact --set epochs=3", "write TABLE.KEY=VALUE"),
        ("compact --set training.epochs", "write TABLE.KEY=VALUE"),
        ("compact --set train.epochs=3", "no 'train': choose from featuriser, network, training, export"),
        ("compact --set training.epoch=3", "no 'epoch': choose from sentences, epochs"),
        ("compact --set training.epochs.more=3", "no 'more'"),
        ("compact --set network.kind=bilstm", "no 'kind'"),
        ("compact --set training.epochs=many", "must be a number"),
        ("compact --set training.epochs=nan", "must be a number"),
        ("compact --set training.epochs=-1", "not negative"),
        ("compact --set training.epochs=0", "above 0"),
        ("compact --set network.layers=1.5", "whole number"),
        ("compact --set network.layers=inf", "whole number"),
        ("compact --set network.dropout=2", "between 0 and 1"),
        ("compact --set training.optimiser=sgd", "choose from adamw, muon"),
        ("compact --set training.loss_weights=1", "set one of its keys"),
        ("compact --set export.int8=yes", "true or false"),
        ("compact --set export.steps=1", "list of numbers"),
        ("compact --set network.heads=7", "do not fit together"),
        ("compact --device gpu", "unknown device 'gpu'"),
        ("compact --device cuda:99", "CUDA devices, so not cuda:99"),
        ("compact --init bundled --set network.width=8", "keeps the shape"),
        ("compact --only-my-types", "needs --init"),
        ("compact --init bundled --only-my-types", "would leave no entity type"),
        ("compact --init nowhere", "is not a model folder"),
        ("compact --init bundled --vocabulary x", "only one of them"),
        ("lstm-dual --init bundled", "fine-tune it with `yeonri train compact`"),
        ("krongbert --init bundled", "has no --init"),
        ("lstm-crf", "kaist.conllu has no entities"),
        ("bert-dual --set featuriser.encoder=./nowhere/at/all", "cannot open the encoder"),
        ("compact --train missing.conllu", "cannot read missing.conllu: there is no such file"),
        ("compact --text missing.txt", "cannot read missing.txt"),
        (f"arc-standard --train {KLUE_NER.name}", "has no trees"),
        (f"compact --dev other={KLUE_NER.name}", "unknown scheme 'other'"),
        ("compact --train broken.tsv", "broken.tsv:2: the word is its own ancestor"),
        ("compact --dev broken.tsv", "broken.tsv:2: the word is its own ancestor"),
        ("compact --train long.tsv", "long.tsv:1: the sentence has 600 words"),
    ],
)
def test_a_bad_request_gets_a_clear_error(arguments, message, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    (tmp_path / KLUE_NER.name).write_bytes(KLUE_NER.read_bytes())
    (tmp_path / "broken.tsv").write_text("1\ta\t_\t_\t0\tVP\n2\tb\t_\t_\t2\tNP\n")
    (tmp_path / "long.tsv").write_text("".join(f"{at + 1}\ta\t_\t_\t{at}\tNP\n" for at in range(600)))
    assert message in refusal("train", *arguments.split(), "--train", KAIST, "--out", "model")
    assert not (tmp_path / "model").exists()
