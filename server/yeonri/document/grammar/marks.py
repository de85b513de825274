"""What is written in a sentence without being part of its grammar: numbering, emoji, laughter and asides.

Such morphemes get the tag of punctuation, which every later pass skips.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter

from yeonri.document.results import Morpheme, Word

SKIPPED = "SS"
Tags = tuple[str, ...]

_UNUSUAL = re.compile(r"""[^가-힣A-Za-z0-9 .,?!'"‘’“”·~…%-]""")
_COUNTER = r"(?:\d{1,2}(?:의\d+)?|[가나다라마바사자차카타파])"
_ITEM = rf"(?:\(?{_COUNTER}\)|\[{_COUNTER}\]|{_COUNTER}\.(?![\d.]|\s\d+\.))"
_ARTICLE = r"제\s?\d+(?:-\d+)?\s?[조장절관편](?:의\s?\d+)?"
_CITATION = r"제?\s?\d+\s?[항호조]|[(\[]|(?:각|단서|본문|전단|후단|규정|및|또는|내지|위반|소정|중\s|등)"
_HEADING = re.compile(
    # 제7조(목적), 제7조 회사는 and 1. but not 제7조(목적)에 or 제7조 제2항은
    rf"(?:{_ARTICLE}(?:\s?[(\[【](?:[^()\[\]【】]|\([^()]*\))*[)\]】](?![가-힣])|(?=\s+(?!{_CITATION})\S|[①-⑳]))\s*)?"
    rf"(?:{_ITEM}(?![은는이가을를의에와과]\s)\s*)*"
)
_ASIDE = re.compile(
    r"\((?:[^()]|\([^()]*\))*(?:\)|$)|<(?:개정|신설)[^<>]*>|\[(?:[^\[\]]*(?:개정|신설)|주\s?\d)[^\[\]]*\]"
)
_LAUGHTER = re.compile("[ㄱ-ㅣᄀ-ᇿ]{2,}|[ㅋㅎㅠㅜㅡ]")
_NUMBERED = ("항", "호", "번", "목")
_START, _END = attrgetter("start"), attrgetter("end")


def heading_end(text: str) -> int:
    """Where the numbering that opens a sentence ends: 4 in 제7조 회사는."""
    found = _HEADING.match(text)
    return found.end() if found else 0


def asides(text: str) -> list[tuple[int, int]]:
    """The stretches in round brackets, closed or not, and a statute's notes such as <개정 2021. 7. 22.>."""
    return [found.span() for found in _ASIDE.finditer(text)]


def is_plain(text: str) -> bool:
    """Whether it has only letters, digits and common punctuation, so that its tags can stay as they are."""
    return not _UNUSUAL.search(text)


def words_in(words: tuple[Word, ...], start: int, end: int) -> tuple[Word, ...]:
    """The words that overlap a stretch."""
    return words[bisect_right(words, start, key=_END) : bisect_left(words, end, key=_START)]


def retagged(words: tuple[Word, ...], tags: Sequence[Tags], skipped: Iterable[tuple[int, int]]) -> list[Tags]:
    """Each word's tags, with decoration and all that begins in a `skipped` stretch made punctuation."""
    changed = [
        old if "SW" not in old and not _UNUSUAL.search(word.form) else _without_decoration(word.morphemes)
        for word, old in zip(words, tags, strict=True)
    ]
    for start, end in skipped:
        for word in words_in(words, start, end):
            place = word.id - words[0].id
            pairs = zip(word.morphemes, changed[place], strict=True)
            changed[place] = tuple([SKIPPED if start <= morpheme.start < end else tag for morpheme, tag in pairs])
    return changed


def _without_decoration(morphemes: Sequence[Morpheme]) -> Tags:
    tags = [tag if tag != "SW" and "가" <= form <= "힣힣" else _symbol_tag(form, tag) for form, tag, _, _ in morphemes]
    if len(tags) > 1 and morphemes[1].form in _NUMBERED and morphemes[0].form.isnumeric():
        tags[0] = "SN"  # ③항 cites a paragraph
    return tuple(tags)


@lru_cache(maxsize=4096)
def _symbol_tag(form: str, tag: str) -> str:
    """A symbol stays `SW` only if it belongs to a number or a name, as in 30%, $5, 84㎡ and C++."""
    if tag[0] in "EJ" or not form:
        return tag
    if form in "ㆍ·ᆞ":
        return "SP"
    if form[0] in "○□△◇●":  # a name that was withheld: 김○○
        return "NNP" if len(form) > 1 else "SE"
    kind = unicodedata.category(form[0])
    if kind == "Sc" or form[0] in "%％‰°℃℉+" or "㎀" <= form[0] <= "㏟":
        return "SW"
    if tag == "SW" or kind in ("So", "Sk", "No") or _LAUGHTER.fullmatch(form):
        return "SE"
    return tag
