"""Fine-tuning the bundled model, and others, on a user's own labels."""

import json
import re

from safetensors.numpy import load_file

import yeonri
from support.toys import KAIST, KLUE_DP, KLUE_NER, scores, settings, succeed, texts
from yeonri.model import NETWORK, Model
from yeonri.text.featurisers.layout import FIRST_KNOWN

QUICK = settings("training.epochs=12 training.batch_words=100 training.learning_rate=1e-3")


def rewritten(source, path, pattern, replacement):
    path.write_text(re.sub(pattern, replacement, source.read_text(encoding="utf-8"), flags=re.M), encoding="utf-8")
    return path


def test_own_relations_become_a_new_scheme_and_the_rest_is_kept(tmp_path):
    mine = rewritten(KLUE_DP, tmp_path / "mine.tsv", r"\t(\d+)\t([A-Z_]+)$", r"\t\1\t나의-\2")
    succeed("train", "compact", "--init=bundled", f"--train=mine={mine}", "--out", tmp_path / "model", *QUICK)
    manifest, bundled = Model.open(tmp_path / "model").manifest, Model.open().manifest
    assert [scheme.name for scheme in manifest.schemes] == ["mine", *(scheme.name for scheme in bundled.schemes)]
    assert all(relation.startswith("나의-") for relation in manifest.schemes[0].relations)
    assert scores(tmp_path / "model", mine)["las"] > 90
    for corpus, name in ((KAIST, "las"), (KLUE_NER, "entity_micro_f1")):
        assert scores(tmp_path / "model", corpus)[name] > scores(Model.open().folder, corpus)[name] - 12


def test_a_new_type_joins_the_old_ones_which_the_user_did_not_mark(tmp_path):
    organisations = rewritten(KLUE_NER, tmp_path / "organisations.tsv", r"\t[BI]-(?!OG)\w+$", r"\tO")
    mine = rewritten(organisations, tmp_path / "mine.tsv", r"\t([BI])-OG$", r"\t\1-my group")
    report = succeed("train", "compact", "--init=bundled", "--train", mine, "--out", tmp_path / "model", *QUICK)
    assert Model.open(tmp_path / "model").manifest.entity_labels == [*Model.open().manifest.entity_labels, "my group"]
    assert scores(tmp_path / "model", mine)["entity_types"]["my group"] > 75
    by_type = scores(tmp_path / "model", KLUE_NER)["entity_types"]
    assert min(by_type[label] for label in ("PS", "DT", "QT")) > 75
    kept = re.search(r"Agreement with the starting model.*ud trees: uas (\d+).*, TI (\d+)", report, re.S)
    assert int(kept[1]) > 85 and int(kept[2]) > 70
    assert "ud trees" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")


def test_only_my_types_replaces_the_models_and_says_so(tmp_path):
    mine = rewritten(KLUE_NER, tmp_path / "mine.tsv", r"\t([BI])-(\w+)$", r"\t\1-my \2")
    arguments = "--init=bundled", "--only-my-types", "--set=training.rehearsal=0", "--train", mine
    assert "PS 0.00" in succeed("train", "compact", *arguments, "--out", tmp_path / "model", *QUICK)
    assert scores(tmp_path / "model", mine)["entity_micro_f1"] > 85
    entities = yeonri.load(tmp_path / "model", morphemes=False).parse(texts(mine)[0]).sentences[0].entities
    assert entities and all(entity.label.startswith("my ") for entity in entities)
    assert scores(tmp_path / "model", KAIST)["las"] > scores(Model.open().folder, KAIST)["las"] - 12


def test_a_model_with_an_encoder_is_fine_tuned_from_its_own_folder(toy, tmp_path):
    base = toy("bert-dual")
    (base.parent / "random").rename(tmp_path / "gone")
    rate = settings("training.epochs=20 training.batch_words=100 training.learning_rate=5e-3 network.dropout=0")
    rate += settings("training.rehearsal=0.5")
    succeed("train", "bert-dual", "--init", base, "--train", KLUE_DP, "--out", tmp_path / "model", *rate)
    assert [scheme.name for scheme in Model.open(tmp_path / "model").manifest.schemes] == ["sejong", "ud"]
    assert scores(tmp_path / "model", KLUE_DP)["las"] > 75


def test_a_tagger_takes_new_types_and_counts_their_syllables_afresh(toy, tmp_path):
    mine = rewritten(KLUE_NER, tmp_path / "mine.tsv", r"\t([BI])-(PS|LC|OG)$", r"\t\1-NAME")
    rate = settings("training.epochs=25 training.batch_words=60 training.learning_rate=1e-2 network.dropout=0")
    succeed(
        "train",
        "lstm-crf",
        "--init",
        toy("lstm-crf"),
        "--only-my-types",
        "--train",
        mine,
        "--out",
        tmp_path / "model",
        *rate,
    )
    assert scores(tmp_path / "model", mine)["entity_types"]["NAME"] > 90
    shares = load_file(tmp_path / "model" / NETWORK)["distributions"].astype(float)
    syllables = json.loads((tmp_path / "model" / "lexicon.json").read_bytes())["syllables"]
    assert shares.shape[1] == 9 and shares[FIRST_KNOWN + syllables.index("를")].tolist() == [1] + [0] * 8
