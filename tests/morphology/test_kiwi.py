import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.texts import texts
from yeonri import InputError
from yeonri.columns import Span
from yeonri.morphology.dictionary import UserDictionary
from yeonri.morphology.kiwi import KiwiAnalyser
from yeonri.morphology.tags import SEJONG_TAGS
from yeonri.segmentation.words import tokenize
from yeonri.text.normalise import is_blank


@pytest.fixture
def analyser(parser):
    return parser.pipeline.analyser


def columns_of(analyser, tokenized):
    found = analyser.analyse(tokenized)
    values = found.word_counts(tokenized), found.forms, found.tags, *tokenized.raw(found.starts, found.ends)
    names = "counts", "forms", "tags", "starts", "ends"
    return {f"morpheme_{name}": column.tolist() for name, column in zip(names, values, strict=True)}


def analyse(analyser, span, split_punctuation=False):
    """Each word's morphemes, as form/TAG+form/TAG."""
    span = Span(span) if isinstance(span, str) else span
    columns = columns_of(analyser, tokenize([span], split_punctuation=split_punctuation))
    pairs = map("{}/{}".format, columns["morpheme_forms"], columns["morpheme_tags"])
    return ["+".join(islice(pairs, count)) for count in columns["morpheme_counts"]]


@pytest.mark.parametrize("spell", [str, lambda text: unicodedata.normalize("NFD", text), "\u200b".join])
def test_forms_and_tags(analyser, spell):
    assert analyse(analyser, spell("난 친구를 도왔다.")) == ["나/NP+ㄴ/JX", "친구/NNG+를/JKO", "돕/VV+었/EP+다/EF+./SF"]


def test_offsets_are_in_the_raw_text(analyser):
    text = unicodedata.normalize("NFD", "😀  친\xad구를")
    columns = columns_of(analyser, tokenize([Span("앞 문장"), Span(text)], split_punctuation=False))
    spans = list(zip(columns["morpheme_starts"], columns["morpheme_ends"], strict=True))[-3:]
    assert [unicodedata.normalize("NFC", text[a:b]) for a, b in spans] == ["😀", "친\xad구", "를"]


def test_a_token_over_several_words_is_cut(analyser):
    assert analyse(analyser, "help@example.com") == ["help@example.com/SL"]
    assert analyse(analyser, "help@example.com", True) == ["help/SL", "@/SW", "example/SL", "./SF", "com/SL"]
    assert analyse(analyser, Span.from_words(["컴퓨", "터를"], [False, False])) == ["컴퓨/NNG", "터/NNG+를/JKO"]


def test_an_elided_morpheme_shares_a_character(analyser):
    columns = columns_of(analyser, tokenize([Span("생각건대")], split_punctuation=False))
    assert columns["morpheme_forms"] == ["생각", "하", "건대"]
    assert (columns["morpheme_starts"], columns["morpheme_ends"]) == ([0, 2, 2], [2, 3, 4])


@settings(max_examples=300)
@given(st.lists(st.one_of(texts, st.text(max_size=30)), max_size=3), st.booleans())
def test_morphemes_fill_their_words(parser, sentences, split_punctuation):
    tokenized = tokenize([Span(text) for text in sentences], split_punctuation=split_punctuation)
    columns = columns_of(parser.pipeline.analyser, tokenized)
    assert set(columns["morpheme_tags"]) <= SEJONG_TAGS
    assert all(form.split() == [form] for form in columns["morpheme_forms"])
    spans = zip(columns["morpheme_starts"], columns["morpheme_ends"], strict=True)
    rows = tokenized.char_offsets.searchsorted(tokenized.word_starts, "right") - 1
    words = zip(rows, tokenized.word_starts, tokenized.word_ends, columns["morpheme_counts"], strict=True)
    for row, first, stop, count in words:
        start, end = tokenized.raw_starts[first], tokenized.raw_ends[stop - 1]
        own = list(islice(spans, count))
        assert own
        assert all(start <= a < b <= end for a, b in own)
        assert all(is_blank(sentences[row][at]) or any(a <= at < b for a, b in own) for at in range(start, end))


def test_workers_give_the_same_analysis(analyser):
    spans = [Span(f"{number}번째 손님이 어제 부산에서 왔다.") for number in range(200)]
    tokenized, pooled = tokenize(spans, split_punctuation=False), KiwiAnalyser(threads=2)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(columns_of, [pooled] * 3, [tokenized] * 3)) == [columns_of(analyser, tokenized)] * 3
    assert pooled.kiwi.num_workers == 2


def test_user_dictionary(analyser, tmp_path):
    path = tmp_path / "words.tsv"
    entries = (
        "박지민\r\n\r\n# 새말\r\n갓생살이\tNNG\t2 \t# 뜻\r\n사겼다\t사귀/VV + 었/EP + 다/EF\r\n하늘 바다 여행사\tNNP\t5"
    )
    path.write_text(unicodedata.normalize("NFD", entries), encoding="utf-8-sig", newline="")
    own = KiwiAnalyser(UserDictionary(path))
    assert analyse(analyser, "갓생살이를") != analyse(own, "갓생살이를") == ["갓생살이/NNG+를/JKO"]
    assert analyse(own, "박지민이 왔다")[0] == "박지민/NNP+이/JKS"
    assert analyse(own, "하늘 바다 여행사에") == ["하늘/NNP", "바다/NNP", "여행사/NNP+에/JKB"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("가\n연리 NNP".encode(), ":2: expected a form"),
        ("연리,NNP".encode(), ":1: expected a form"),
        ("연리\t명사".encode(), ":1: '명사' is not a tag"),
        ("연리\tNNP\t높음".encode(), ":1: the score"),
        ("a\n연리".encode("cp949"), ":2: .* UTF-8"),
    ],
)
def test_a_bad_dictionary_names_its_line(tmp_path, content, message):
    (tmp_path / "words.tsv").write_bytes(content)
    with pytest.raises(InputError, match=f"words.tsv{message}"):
        KiwiAnalyser(UserDictionary(tmp_path / "words.tsv"))


def test_an_entry_that_only_kiwi_can_check(tmp_path):
    (tmp_path / "words.tsv").write_text("기위\t없는말없는말/NNG\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"words\.tsv"):
        analyse(KiwiAnalyser(UserDictionary(tmp_path / "words.tsv")), "비")
