import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.texts import pieces
from yeonri.columns import Span
from yeonri.formats.corpora import read_corpus
from yeonri.morphology.dictionary import UserDictionary
from yeonri.options import MAX_WORDS
from yeonri.segmentation.spacing import respaced
from yeonri.segmentation.words import tokenize

CLEAN = [example.span.text for example in read_corpus(Path(__file__).parents[1] / "fixtures" / "kaist.conllu")]


def both(spans, split_punctuation=False, dictionary=None):
    spans = [Span(span) if isinstance(span, str) else span for span in spans]
    before = tokenize(spans, split_punctuation=split_punctuation)
    return before, respaced(before, spans, split_punctuation=split_punctuation, dictionary=dictionary)


def repaired(text, dictionary=None):
    return both([text], dictionary=dictionary)[1].texts[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("가격이싸고 품질이좋아요", "가격이 싸고 품질이 좋아요"),
        ("가격싸고 품질좋아요", "가격 싸고 품질 좋아요"),
        ("민수가어제도서관에서책을빌렸다.", "민수가 어제 도서관에서 책을 빌렸다."),
        ("포장은 엉망이고..배송도 늦어요", "포장은 엉망이고.. 배송도 늦어요"),
        ("직원들이너무친절해요", "직원들이 너무 친절해요"),
    ],
)
def test_run_together_words_are_parted(typed, meant):
    assert repaired(typed) == repaired(unicodedata.normalize("NFD", typed)) == meant


def test_most_spaces_come_back():
    _, after = both([text.replace(" ", "") for text in CLEAN])
    ours, theirs = ({*(t.word_starts - np.cumsum(t.codes == 32)[t.word_starts])} for t in (after, both(CLEAN)[0]))
    assert 2 * len(ours & theirs) / (len(ours) + len(theirs)) > 0.93


@pytest.mark.parametrize(
    "texts",
    [
        CLEAN,
        ["한국은행은 기준금리를 내렸다.", "정부가 주택공급대책을 발표했다."],
        [
            "https://example.com/위키/나는밥을먹었다 참고",
            "#오늘도날씨가좋다 @밥을먹는사람",
            "파일은 내가만든자료_최종.hwp 입니다",
        ],
        ["마약류관리에관한법률을 위반하였다.", "「금융기관검사및제재규정」에 따른다.", "2019헌마123 사건"],
        ["getUserName(id)", "AB1234CD", ""],
        [Span.from_words(["가격이싸고", "품질이좋아요"], [True, False])],
        [],
    ],
)
def test_what_is_left_alone(texts):
    before, after = both(texts)
    assert after is before


def test_an_address_stays_whole_in_a_sentence_that_is_repaired():
    address = "https://example.com/나는밥을먹었다?q=비가온다"
    assert repaired(f"사진을여기에올렸어요 {address}") == f"사진을 여기에 올렸어요 {address}"


def test_entries_of_the_dictionary_stay_whole(tmp_path):
    (tmp_path / "words.tsv").write_text("바람과함께사라지다\n", encoding="utf-8")
    text = "어제바람과함께사라지다를다시봤어요"
    assert "바람과 함께" in repaired(text)
    assert repaired(text, UserDictionary(tmp_path / "words.tsv")) == "어제 바람과함께사라지다를 다시 봤어요"


@pytest.mark.parametrize("split_punctuation", [False, True])
def test_no_sentence_goes_over_the_limit_of_words(split_punctuation):
    fits, overflows = (" ".join(["밥을먹고"] * count) for count in (MAX_WORDS // 2, MAX_WORDS // 2 + 1))
    _, after = both([fits, overflows], split_punctuation)
    assert np.diff(after.word_offsets).tolist() == [MAX_WORDS, MAX_WORDS // 2 + 1]


run_together = st.lists(st.one_of(pieces, st.sampled_from(["밥을먹고", "가격이싸고", "너무좋아요"])), max_size=20).map(
    "".join
)


@settings(max_examples=300)
@given(st.lists(run_together, max_size=4), st.booleans())
def test_only_spaces_are_added_and_the_batch_does_not_matter(texts, split_punctuation):
    before, after = both(texts, split_punctuation)
    assert after.texts == [repaired(text) for text in texts]
    assert "".join(after.texts) == "".join(map(chr, after.codes))
    assert np.diff(after.char_offsets).tolist() == [*map(len, after.texts)]
    added = after.raw_starts == after.raw_ends
    assert (after.codes[added] == ord(" ")).all()
    for name in "codes", "raw_starts", "raw_ends":
        assert getattr(after, name)[~added].tolist() == getattr(before, name).tolist()
    for at in np.flatnonzero(added):  # between two graphemes
        assert after.raw_ends[at - 1] <= after.raw_starts[at] == after.raw_starts[at + 1]
    assert set(after.word_starts) == {*np.flatnonzero(~added)[before.word_starts], *(np.flatnonzero(added) + 1)}
    assert after.piece_starts[after.word_starts].all()
    assert (after.word_ends - after.word_starts).sum() == (after.codes != ord(" ")).sum()
