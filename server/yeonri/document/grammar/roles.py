"""What a dependent is to its predicate. Its particle decides where it can, and its relation where it cannot."""

from typing import Literal

from yeonri.document.grammar.lexicon import ADVERBIAL_NOUNS, TIMES, is_place
from yeonri.document.grammar.shapes import NO_STEM, NOUNS
from yeonri.document.grammar.units import Unit

Role = Literal["subject", "object", "complement", "caseless", "adverbial", "clause", "other"]
"""`caseless` is a noun that is bare or has only 은/는, 도 or 만, so that the verb must show what it is."""

CASES: dict[str, Role] = {
    "JKS": "subject",
    "JKC": "subject",
    "JKO": "object",
    "JKB": "adverbial",
    "JC": "adverbial",
    "JKQ": "complement",
    "JKG": "other",
    "JKV": "other",
}
TOPIC_PARTICLES = frozenset({"은", "는", "ㄴ", "란", "이란", "이야말로", "야말로"})
CASELESS = TOPIC_PARTICLES | {
    "도",
    "두",
    "만",
    "조차",
    "마저",
    "밖에",
    "만은",
    "만큼은",
    "조차도",
    "마저도",
    "까지도",
    "이든지",
}
POSTPOSITIONS = frozenset(
    {
        "대하",
        "관하",
        "의하",
        "위하",
        "통하",
        "인하",
        "비하",
        "따르",
        "더불",
        "비롯",
        "비롯하",
        "걸치",
        "관련",
        "비추",
        "한하",
        "향하",
    }
)
DETERMINERS = frozenset({"지나", "다르", "이러하", "그러하", "저러하", "어떠하", "이렇", "그렇", "저렇", "어떻"})
"""Alone before a noun, these only point: 지난 가을, 이러한 문제."""


def role_of(unit: Unit, predicate: Unit) -> Role:
    function, case = unit.function, unit.case
    if unit.stem != NO_STEM:
        return _role_of_clause(unit, predicate)
    if unit.ending_tag not in NOUNS:
        return "adverbial" if unit.ending_tag == "MAG" else "other"
    if case in CASES:
        if predicate.stem > 0 and (case == "JC" or function == "CNJ") and predicate.is_copula:
            return "other"
        counted = case == "JKO" and unit.ending == "번"  # 몇 번을 봤다
        return "adverbial" if counted or (case == "JKS" and unit.particle == "서") else CASES[case]  # 혼자서
    if case:
        timely = unit.ending in TIMES and function != "SBJ"
        if timely or function == "AJT" or (function not in ("SBJ", "OBJ") and unit.particle not in CASELESS):
            return "adverbial"
        return "caseless"
    if function in ("NP", "MOD", "CNJ") and predicate.stem != 0 and predicate.tags[0] in NOUNS:
        return "other"  # part of the noun in 한국 사람이다 and 수사 진행한다
    if function == "AJT" or unit.ending in ADVERBIAL_NOUNS or (predicate.form == "같" and _is_next_to(unit, predicate)):
        return "adverbial"
    if predicate.form in ("가", "오", "다니") and is_place(unit):  # 학교 갔다
        return "adverbial"
    if function in ("SBJ", "OBJ", "CMP"):
        return "caseless"
    if function == "IP" or unit.ending_tag in ("NA", "XR", "XPN", "SN"):
        return "other"
    counted = unit.ending_tag in ("NNB", "NR") and unit.ending not in ("것", "거")
    return "caseless" if not counted and _is_next_to(unit, predicate) else "adverbial" if function == "AP" else "other"


def _is_next_to(unit: Unit, predicate: Unit) -> bool:
    """Whether only adverbs lie between them."""
    later = [child for child in predicate.children if child.place > unit.place]
    return all(child.ending_tag == "MAG" or child.ending == "게" or child.ending in ADVERBIAL_NOUNS for child in later)


def _role_of_clause(unit: Unit, predicate: Unit) -> Role:
    if unit.ending_tag == "ETM":
        return "other"
    if unit.is_quoted or (unit.function == "CMP" and unit.ending_tag != "ETN" and not unit.case):
        quotes = predicate.acts or predicate.stem == NO_STEM
        return "complement" if quotes and not unit.ending.endswith(("며", "면서", "길래")) else "clause"
    if unit.ending_tag == "ETN" or unit.case in ("JKS", "JKO"):  # a clause as a noun: 읽기가, 왔는지를
        if unit.case in CASES:
            return CASES[unit.case]
        if unit.function in ("SBJ", "OBJ") and unit.ending == "기":
            return "caseless"
        return "adverbial" if unit.ending == "기" else "clause"
    if unit.function == "OBJ" and unit.ending.endswith("지"):
        return "object"
    return "adverbial" if unit.ending == "게" or is_postposition(unit) else "clause"


def is_postposition(unit: Unit) -> bool:
    """Whether a verb only marks the noun before it, as in 사건에 대해, 가족을 위한 and 비에도 불구하고."""
    form = unit.form
    if form in ("불구", "불구하"):
        return True
    if form in DETERMINERS and unit.ending == "ㄴ":
        return not unit.children
    if form == "있" and unit.ending in ("어", "어서") and unit.children:  # 교육에 있어서
        marked = unit.children[-1]
        return (
            marked.particle == "에" and not any(child.case == "JKS" for child in unit.children) and not is_place(marked)
        )
    if form == "같" and unit.ending_tag == "ETM":  # 바보 같은, 같은 법
        return not any(child.case == "JKS" for child in unit.children)
    if form not in POSTPOSITIONS or not unit.children or unit.last > unit.stem + 1 or unit.tags[unit.stem] == "VCP":
        return False
    marked = unit.children[-1]
    if marked.case == "JKS" or (form in ("따르", "비추", "걸치") and marked.case == "JKO"):
        return False
    return unit.ending_tag != "EF" and unit.ending not in ("고", "며")
