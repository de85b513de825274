import json
import re
import unicodedata

import numpy as np
import pytest
from tokenizers import Tokenizer

from support.toys import refusal, toy_arguments
from yeonri.text.subwords import NO_FINAL, to_jamo


@pytest.fixture(scope="module")
def tokenizer(toy):
    return Tokenizer.from_file(str(toy("krongbert-encoder") / "tokenizer.json"))


def test_pretraining_fits_both_tasks(toy):
    card = (toy("krongbert-encoder") / "README.md").read_text(encoding="utf-8")
    masked, order = map(float, re.search(r"mlm_accuracy ([\d.]+), sop_accuracy ([\d.]+)", card).groups())
    assert masked > 50 and order > 75


def test_every_syllable_is_three_known_jamo(tokenizer):
    text = "한꾹인뜰만 알아뽈쑤있다 " + "".join(chr(0xAC00 + at) for at in range(0, 11172, 7))
    encoding = tokenizer.encode(text, add_special_tokens=False)
    assert "".join(encoding.tokens) == "▁" + to_jamo(text).replace(" ", "▁")
    assert "".join(tokenizer.encode("가", add_special_tokens=False).tokens).endswith(chr(NO_FINAL))
    assert unicodedata.normalize("NFC", tokenizer.decode(encoding.ids)) == text


def test_frequent_affixes_are_tokens_with_their_class(toy, tokenizer):
    classes = json.loads((toy("krongbert-encoder") / "morpheme_classes.json").read_bytes())
    assert len(classes["names"]) == 16 and len(classes["tokens"]) == tokenizer.get_vocab_size()
    found = {affix: classes["names"][classes["tokens"][tokenizer.token_to_id(to_jamo(affix))]] for affix in "을의"}
    assert found == {"을": "case particle", "의": "case particle"}
    assert classes["tokens"][tokenizer.token_to_id("[MASK]")] == 0


def test_affixes_are_merged_before_anything_else(tmp_path):
    from yeonri.training.vocabulary.krongbert_tokenizer import learn

    texts = ["학교 학교 학교 학교 학교 집에서"] * 3
    learn(texts, {"subwords": 0, "least_count": 1, "least_affix_count": 3}, tmp_path)
    tokens = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).get_vocab()
    assert to_jamo("에서") in tokens and to_jamo("학") not in tokens


def test_hugging_face_opens_the_encoder(toy):
    from transformers import AutoModel, AutoTokenizer

    folder = toy("krongbert-encoder")
    inputs = AutoTokenizer.from_pretrained(folder)("비가 온다.", return_tensors="pt")
    assert AutoModel.from_pretrained(folder)(**inputs).last_hidden_state.shape == (*inputs["input_ids"].shape, 64)


def test_a_swap_equals_the_sentences_in_the_other_order_and_folding_changes_nothing(monkeypatch):
    import torch

    from yeonri.encoders.padding import grid_of
    from yeonri.nn import krongbert

    monkeypatch.setattr(krongbert, "CHOSEN", 0)
    torch.manual_seed(0)
    sizes = {"width": 16, "layers": 1, "heads": 2, "feed_forward": 16, "classes": 3, "window": 8, "mask": 4}
    network = krongbert.Pretrainer(krongbert.Settings(**sizes, morpheme_embedding=True, dropout=0), [0, 1, 2] * 4)
    rows = [(2, 0), (5, 0), (6, 0), (7, 0), (3, 0), (8, 1), (3, 1)]
    batch = {name: torch.tensor(array) for name, array in grid_of(np.arange(11) * 7, 8).items()}
    logits, targets = network(batch | {"words": torch.tensor(rows * 10)})["sop"]
    orders = torch.tensor([[2, 5, 6, 7, 3, 8, 3], [2, 8, 3, 5, 6, 7, 3]])
    segments = torch.tensor([[0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1, 1]])
    expected = network.order(network.folded()(orders, token_type_ids=segments).pooler_output)
    assert set(targets.tolist()) == {1, 2} and not torch.allclose(*expected, atol=1e-6, rtol=0)
    assert torch.allclose(logits, expected[targets - 1], atol=1e-6, rtol=0)


def test_text_without_consecutive_sentences_is_refused(tmp_path):
    (tmp_path / "text.txt").write_text("비가 온다.\n\n눈이 온다.\n", encoding="utf-8")
    message = refusal(*toy_arguments("krongbert", tmp_path / "out", corpora=[tmp_path / "text.txt"]))
    assert "no document of two sentences" in message
