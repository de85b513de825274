"""Arbitrary text for property tests, and what must hold for any parse of it."""

from hypothesis import strategies as st

from yeonri.text.normalise import is_blank

# Random characters seldom meet a rule, so most pieces are ones that the rules look for.
PIECES = [
    *["비가", "온다", "왔다", "좋아요", "했습니다", "그는", "청년에게", "고양이", "라고", "하고", "뭐해", "가", "네"],
    *["제1장", "2024", "3", "U", "Mr", "a", "http://a.b", "ㅋㅋ", "^^", "~"],
    *"....,?!…。．\"'“”‘’()[]「」-#|_",
    *[" "] * 12,
    *[". ", "다. ", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "\xa0", "\u3000", "\u2028", "\u2029", "\x85", "\x1c"],
    *["\u200b", "\u200d", "\xad", "\ufeff", "\u202e", "\x00", "\x1b", "\ufe0f", "\u3164", "\u2800", "\u0600", "\ufffd"],
    *["\u1100", "\u1161", "\u11a8", "\u0301", "\u0338", "=", "e", "😀", "👨‍👩‍👧", "🇰🇷", "Ｌ", "漢"],
]
pieces = st.one_of(*[st.sampled_from(PIECES)] * 6, st.characters(codec="utf-8"))
texts = st.lists(pieces, max_size=60).map("".join)
long_texts = st.builds(
    lambda head, unit, size, tail: head + unit * (size // len(unit)) + tail,
    texts,
    st.lists(pieces, min_size=1, max_size=6).map("".join),
    st.sampled_from([300, 700, 4090, 9000]),
    texts,
)


def assert_covers(text, spans):
    """The spans are in order, and only blank text lies outside them."""
    at = 0
    for start, end in spans:
        assert at <= start < end <= len(text)
        assert is_blank(text[at:start])
        at = end
    assert is_blank(text[at:])


def assert_sound(text, records):
    """Offsets slice back, words cover all that is visible, and trees are trees."""
    assert_covers(text, [(word["start"], word["end"]) for record in records for word in record["words"]])
    for record in records:
        assert "error" not in record
        assert text[record["start"] : record["end"]] == record["text"]
        for entity in record["entities"]:
            assert text[entity["start"] : entity["end"]] == entity["text"]
        heads = [word["head"] for word in record["words"]]
        assert heads.count(0) == 1
        for word in record["words"]:
            assert text[word["start"] : word["end"]] == word["form"]
            assert record["start"] <= word["start"] < word["end"] <= record["end"]
            assert all(word["start"] <= m["start"] < m["end"] <= word["end"] for m in word.get("morphemes", ()))
            head = word["head"]
            for _ in heads:
                head = head and heads[head - 1]
            assert head == 0
