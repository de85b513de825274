"""A predicate's dictionary form."""

import unicodedata

from yeonri.document.grammar.joining import NEGATORS
from yeonri.document.grammar.shapes import NO_STEM, PUNCTUATION
from yeonri.document.grammar.units import Passage, Unit

CONJUNCTIONS = ("및", "또는", "혹은", "그리고", "내지")


def lemma_of(passage: Passage, unit: Unit) -> str:
    """읽다 for 읽고 있었다. 만들어지다, 싫어하다 and 웃게 하다 stay whole, since they take other arguments."""
    morphemes, tags, stem = unit.morphemes, unit.tags, unit.stem
    if stem == NO_STEM:
        return "".join([morpheme.form for morpheme in morphemes])
    if tags[stem] == "VCP" and unit.is_copula:
        return "이다"
    if stem + 2 < len(tags) and (helper := morphemes[stem + 2]).form in ("지", "하") and tags[stem + 2][0] == "V":
        link = morphemes[stem + 1]
        if link.form in ("어", "아"):
            return _as_written(passage, unit.start, max(helper.start, link.end)).rstrip() + helper.form + "다"
        if link.form == "게" and helper.form == "하":
            return _as_written(passage, unit.start, link.end) + " 하다"
    if stem == 1 and unit.form in NEGATORS:
        return morphemes[1].form + "다"
    if stem < 2:
        return unit.form + morphemes[1].form + "다" if stem else unit.form + "다"
    return "".join([morphemes[place].form for place in range(stem + 1) if tags[place] not in PUNCTUATION]) + "다"


def sharers(passage: Passage, unit: Unit) -> list[Unit]:
    """The nouns before a verb that share its 하다 or 되다: 제조 and 수입 in 제조·수입 또는 판매한다."""
    found: list[Unit] = []
    units, place = passage.units, unit.place - 1
    while place >= 0 and unit.stem > 0 and unit.tags[unit.stem] == "XSV":
        listed = units[place].form in CONJUNCTIONS and place > 0
        other = units[place - listed]
        if other.case or other.stem != NO_STEM or other.ending_tag not in ("NNG", "XR") or len(other.form) < 2:
            break
        mark = passage.after(other).strip()
        if not (listed or mark in ("·", "ㆍ", "/") or (mark == "," and found)):
            break
        found.insert(0, other)
        place = other.place - 1
    return found


def _as_written(passage: Passage, start: int, end: int) -> str:
    return unicodedata.normalize("NFC", passage.text[start - passage.shift : end - passage.shift])
