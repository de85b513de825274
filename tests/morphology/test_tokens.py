import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import yeonri
from support.texts import texts
from yeonri.text.normalise import is_blank


@pytest.fixture(scope="module", params=["kiwi", "fast"])
def parser(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("tokens") / "words.tsv"
    path.write_text("푸른 언덕 제과\tNNP\n", encoding="utf-8")
    parser = yeonri.load(analyser=request.param, user_dictionary=path, threads=2)
    parser.encoder = None  # nothing here may need it
    return parser


def forms(tokens):
    return [token.form for token in tokens]


def test_tokens_are_flat_with_offsets_in_the_text(parser):
    tokens = parser.tokenize("  비가 온다.\r\n\r\n책을 읽었다")
    assert forms(tokens) == ["비", "가", "오", "ㄴ다", ".", "책", "을", "읽", "었", "다"]
    assert tokens[5] == ("책", "NNG", 12, 13)


def test_choosing_tokens(parser):
    text = "학생들이 깨끗한 교실에서 공부하고 밥을 먹었다."
    assert forms(parser.tokenize(text, tags=["NN"])) == ["학생", "교실", "공부", "밥"]
    assert forms(parser.tokenize(text, content=True)) == ["학생", "깨끗", "교실", "공부", "밥", "먹"]
    assert forms(parser.tokenize(text, tags="V", dictionary_form=True)) == ["깨끗하다", "공부하다", "먹다"]
    with pytest.raises(yeonri.InputError, match="no tag starts with 'NOUN'"):
        parser.tokenize(text, tags=["NOUN"])


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_web_tokens_are_whole(parser, form):
    family = "👨\u200d👩\u200d👧"
    text = (
        f"@some_one님 https://example.com/a?b=1에서 (www.example.org). help@example.com으로 #제주_맛집 C# #1 {family}❤️"
    )
    found = [(token.tag, token.form) for token in parser.tokenize(unicodedata.normalize(form, text), tags=["W_"])]
    assert found == [
        ("W_MENTION", "@some_one"),
        ("W_URL", "https://example.com/a?b=1"),
        ("W_URL", "www.example.org"),
        ("W_EMAIL", "help@example.com"),
        ("W_HASHTAG", "#제주_맛집"),
        ("W_EMOJI", family),
        ("W_EMOJI", "❤️"),
    ]


def test_a_multi_word_entry_is_one_token(parser):
    assert parser.tokenize("어제 푸른 언덕 제과에서 샀다")[1:3] == [
        ("푸른 언덕 제과", "NNP", 3, 11),
        ("에서", "JKB", 11, 13),
    ]


def test_a_text_has_no_limit(parser):
    assert forms(parser.tokenize("친구를 만나고 " * 3000, tags=["NN"])) == ["친구"] * 3000


@given(st.lists(st.one_of(texts, st.text(max_size=30)), max_size=3))
def test_tokens_cover_any_text_alone_or_in_a_batch(parser, batch):
    assert list(parser.tokenize_many(batch)) == [parser.tokenize(text) for text in batch]
    for text in batch:
        covered = {at for token in parser.tokenize(text) for at in range(token.start, token.end)}
        assert all(at in covered or is_blank(character) for at, character in enumerate(text))


def test_sentences_only_splits(parser):
    text = "비가 온다. 우산을 챙겨라.\n끝"
    assert [(span.text, span.start, span.end) for span in parser.sentences(text)] == [
        ("비가 온다.", 0, 6),
        ("우산을 챙겨라.", 7, 15),
        ("끝", 16, 17),
    ]
    assert len(parser.sentences(text, split="lines")) == 2
