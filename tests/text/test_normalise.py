import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from yeonri.columns import Span
from yeonri.segmentation.words import tokenize
from yeonri.text.normalise import is_blank, is_normal, normalise

AWKWARD = "가각ㅋㅠa1., \u1100\u1161\u11a8\u0301\u200b\u200d\ufe0f\u00a0\u3000\u3164\u0600\x1c\x00\ud800Ａ😀🇰🇷\r\n"
TEXTS = st.text(st.characters() | st.sampled_from(AWKWARD), max_size=30)


@pytest.mark.parametrize(
    "raw, clean",
    [
        (unicodedata.normalize("NFD", "한글 문서"), "한글 문서"),
        (" 가 \t\u00a0나\u3000\n", "가 나"),
        ("부산\u200b에서 친\u00ad구\ufeff", "부산에서 친구"),
        ("가 \u200b 나", "가 나"),
        ("\u1107\u200b\u116e\u1109\u1161\u00ad\u11ab", "부산"),
        ("ＬＧ ２０２４．", "LG 2024."),
        ("ㅋㅠ ① ㈜", "ㅋㅠ ① ㈜"),
    ],
)
def test_clean_spelling(raw, clean):
    assert normalise(raw).text == clean


@given(TEXTS)
def test_map_leads_back_to_every_visible_character(raw):
    text, starts, ends = normalise(raw)
    assert len(text) == len(starts) == len(ends)
    assert starts == sorted(starts)
    assert text == " ".join(text.split())
    assert is_blank(raw) == (not text)
    covered = {at for c, start, end in zip(text, starts, ends, strict=True) if c != " " for at in range(start, end)}
    assert all(at in covered for at, character in enumerate(raw) if not is_blank(character))
    assert not any(raw[at].isspace() for at in covered)


def test_the_quick_test_is_right_about_every_character():
    for code in range(0x10000):
        if is_normal(text := f"가{chr(code)}{chr(code)}a"):
            assert normalise(text) == (text, [0, 1, 2, 3], [1, 2, 3, 4]), hex(code)
            assert unicodedata.is_normalized("NFC", text), hex(code)
            assert not is_blank(chr(code)), hex(code)


def forms(span, **settings):
    tokenized = tokenize([Span("앞 문장."), span], **settings)
    first = tokenized.word_offsets[1]
    starts, ends = tokenized.raw_starts[tokenized.word_starts], tokenized.raw_ends[tokenized.word_ends - 1]
    return [span.text[start:end] for start, end in zip(starts[first:], ends[first:], strict=True)]


@given(st.text("가a1.,%_( ", max_size=20))
def test_words_follow_their_patterns(text):
    assert forms(Span(text), split_punctuation=False) == text.split()
    assert forms(Span(text), split_punctuation=True) == re.findall(r"(?:[\w%]|(?<=\d)[.,](?=\d))+|\.{2,}|\S", text)


def test_a_grapheme_is_never_cut():
    assert forms(Span("가족👨‍👩‍👧🇰🇷❤️ q\u0301x"), split_punctuation=True) == ["가족", "👨‍👩‍👧", "🇰🇷", "❤️", "q\u0301x"]


@given(st.lists(st.tuples(TEXTS.filter(str.strip), st.booleans()), min_size=1, max_size=4))
def test_ready_made_words_stay_as_many(words):
    span = Span.from_words(*zip(*words, strict=True))
    found = forms(span, split_punctuation=True)
    assert len(found) == len(words)
    assert all(own and own in form for own, (form, _) in zip(found, words, strict=True))
