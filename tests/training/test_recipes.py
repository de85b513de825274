"""Every recipe fits a few sentences, and its export parses and serves like any other model."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from safetensors.numpy import load_file

import yeonri
from support import trees
from support.gateway import Gateway
from support.toys import CORPORA, KAIST, KLUE_NER, random_encoder, refusal, scores, succeed, texts, toy_arguments
from support.triton import Triton
from yeonri.columns import Span
from yeonri.model import NETWORK, Model
from yeonri.options import Options
from yeonri.text.featurisers.layout import FIRST_KNOWN
from yeonri.training.recipe import recipe_names
from yeonri_client import Client

AWKWARD = [
    "가",
    "...",
    "👨‍👩‍👧 🙂",
    "[SEP] <s> <pad> [MASK] </s>",
    "\u1112\u1161\u11ab\u1100\u1173\u11af을 ｆｕｌｌ\u200b로 e\u0301 썼다",
    "생각건대 했었잖아ㅋㅋㅋ",
    "아버지가방에들어가신다" * 30,
    "서울에서 온 친구가 어제 " * 40 + "말했다.",
]
SPANS = [Span(text) for text in texts(KAIST)[:10] + AWKWARD + texts(KLUE_NER)[:10]]
SPANS += [Span(""), Span.from_words(["뉴욕 시", "에", "\u200b", "갔다"], [False, True, True, False])]
every_recipe = pytest.mark.parametrize("recipe", sorted({*recipe_names()} - {"reader"}))  # which makes no model


@every_recipe
def test_it_fits_its_sentences(toy, recipe):
    for corpus in CORPORA.get(recipe, [KAIST]):
        found = scores(toy(recipe), corpus)
        assert found["entity_micro_f1" if corpus == KLUE_NER else "las"] > 90, corpus


@pytest.mark.parametrize("recipe", CORPORA)
def test_it_fits_them_in_mixed_precision_as_on_a_gpu(tmp_path, recipe):
    encoder = [f"--set=featuriser.encoder={random_encoder(tmp_path / 'random')}"] if recipe == "bert-dual" else []
    succeed(*toy_arguments(recipe, tmp_path / "model", "--set=training.cpu_bfloat16=true", *encoder))
    for corpus in CORPORA[recipe]:
        assert scores(tmp_path / "model", corpus)["entity_micro_f1" if corpus == KLUE_NER else "las"] > 80, corpus


@every_recipe
def test_any_sentence_gets_the_same_valid_answer_in_any_batch(toy, recipe):
    parser = yeonri.load(toy(recipe), morphemes=False, threads=1)
    for scheme in parser.pipeline.model.manifest.schemes:
        options = Options(scheme.name, morphemes=False)
        together = parser.parse_batch(SPANS, options)
        assert together == [parser.parse_batch([span], options)[0] for span in SPANS]
        for sentence in together:
            assert (sentence.error is None) == bool(sentence.text)
            assert all(entity.start < entity.end for entity in sentence.entities)
            assert all(a.end <= b.start for a, b in pairwise(sentence.entities))
            if scheme.relations and sentence.words:
                heads = [0, *(word.head for word in sentence.words)]
                assert trees.is_valid(heads, head_final=scheme.head_final, projective=scheme.projective)
                roots = [word.head == 0 for word in sentence.words]
                assert not scheme.root_relation or roots == [w.deprel == scheme.root_relation for w in sentence.words]
    assert parser.parse_batch([Span("")], options)[0].error


@pytest.mark.parametrize("recipe", ["bert-dual", "lstm-dual", "lstm-crf", "krongbert"])
def test_the_onnx_graph_computes_what_torch_does(toy, recipe):
    from yeonri.encoders.eager import EagerEncoder
    from yeonri.nn.network import load_network

    parser = yeonri.load(toy(recipe), threads=1)
    model, features = parser.pipeline.model, parser.pipeline.prepare(SPANS, Options()).batches[0]
    exported = parser.encoder.encode([features])[0]
    eager = EagerEncoder(load_network(model), model.manifest).encode([features])[0]
    for name in exported.tables.keys() - {"upos"}:
        difference = np.abs(exported.tables[name].astype(float) - eager.tables[name]).max()
        assert difference <= (0.01 if name == "arcs" else 1), name


@every_recipe
def test_it_serves_through_a_gateway_and_triton(toy, recipe):
    expected = list(yeonri.load(toy(recipe), morphemes=False, threads=1).parse_spans(SPANS))
    with (
        Triton(toy(recipe)) as triton,
        Gateway("--model", toy(recipe), "--triton", triton.address) as gateway,
        Client(gateway.address) as client,
    ):
        assert list(client.parse_spans(SPANS, morphemes=False)) == expected
        assert triton.metric("nv_inference_count") > 0


def test_parsing_imports_no_training_library(toy):
    program = (
        "import sys, yeonri\n"
        "for folder in sys.argv[1:]: assert yeonri.load(folder, morphemes=False).parse('비가 온다.').sentences\n"
        "print(*sorted({'torch', 'transformers', 'gensim', 'onnx'} & sys.modules.keys()))"
    )
    folders = [toy(recipe) for recipe in ("compact", "bert-dual", "arc-standard")]
    assert subprocess.run([sys.executable, "-c", program, *folders], capture_output=True, check=True).stdout == b"\n"


def test_a_model_has_only_the_layers_that_it_learnt(toy):
    text = texts(KLUE_NER)[0]
    tagged, parsed = (yeonri.load(toy(name)).parse(text).sentences[0] for name in ("lstm-crf", "arc-standard"))
    assert tagged.entities and all(word.head is None for word in tagged.words)
    assert not parsed.entities and all(word.head is not None for word in parsed.words)


def test_a_user_dictionary_changes_the_morphemes_and_nothing_else(toy, tmp_path):
    (tmp_path / "words.txt").write_text("가르치기만\tNNP\t20\n", encoding="utf-8")
    text = "하기야 짐승도 잘 가르치기만 하면 어느 정도는 순치될 수 있다."
    plain, own = (
        yeonri.load(toy("lstm-dual"), user_dictionary=path).parse(text).sentences[0].words
        for path in (None, tmp_path / "words.txt")
    )
    assert [m.tag for m in own[3].morphemes] == ["NNP"] != [m.tag for m in plain[3].morphemes]
    assert [(w.head, w.deprel, w.confidence) for w in own] == [(w.head, w.deprel, w.confidence) for w in plain]


def test_the_steps_are_swept_on_dev(toy):
    model = Model.open(toy("bert-dual"))
    assert model.manifest.decoding.step in (0.25, 1) and model.manifest.decoding.paper_step in (0.002, 0.009)
    assert "| kaist.conllu, dual-paper, step 0.009 | uas " in (model.folder / "README.md").read_text(encoding="utf-8")


def test_a_vocabulary_is_reused_and_large_weights_lie_beside_the_graph(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("yeonri.training.export.folder.LARGEST_GRAPH", 0)
    variant = "--set=network.tag_vectors=one-hot", "--set=network.syllable_vectors=none"
    succeed(*toy_arguments("lstm-crf", tmp_path / "new", "--vocabulary", toy("lstm-crf"), *variant))
    for name in ("lexicon.json", "vectors.safetensors"):
        assert (tmp_path / "new" / name).read_bytes() == (toy("lstm-crf") / name).read_bytes()
    assert (tmp_path / "new" / "encoder-weights.onnx").exists()
    assert scores(tmp_path / "new", KLUE_NER)["entity_micro_f1"] > 90


def test_a_vocabulary_of_another_kind_or_width_is_refused(toy, tmp_path):
    arguments = toy_arguments("lstm-crf", tmp_path / "new")
    assert "has no lexicon.json" in refusal(*arguments, "--vocabulary", toy("compact"))
    assert "no morpheme vectors of width 64" in refusal(*arguments, "--vocabulary", toy("arc-standard"))


def test_a_large_model_labels_text_that_compact_learns_from(toy, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(texts(KAIST, KLUE_NER) + AWKWARD[:6]), encoding="utf-8")
    labelled = succeed("parse", tmp_path / "text.txt", "--model", toy("bert-dual"), "--split=lines", "--format=conllu")
    (tmp_path / "silver.conllu").write_text(labelled, encoding="utf-8")
    succeed(*toy_arguments("compact", tmp_path / "student", corpora=[tmp_path / "silver.conllu"]))
    assert scores(tmp_path / "student", KAIST)["las"] > 85
    assert scores(tmp_path / "student", KLUE_NER)["entity_micro_f1"] > 85


def test_training_starts_from_the_encoder_and_the_vectors(toy, tmp_path):
    trained = load_file(toy("bert-dual") / NETWORK)
    for name, weight in load_file(random_encoder(tmp_path) / "model.safetensors").items():
        assert "pooler" in name or np.abs(trained[f"encoder.model.{name}"] - weight).max() < 0.01, name
    vectors = load_file(toy("bert-dual") / "vectors.safetensors")["morpheme"]
    assert np.corrcoef(trained["morpheme.weight"][FIRST_KNOWN:].ravel(), vectors.ravel())[0, 1] > 0.7
