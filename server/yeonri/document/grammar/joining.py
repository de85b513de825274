"""Fold particles and auxiliaries into the word that they follow.

Treebanks disagree on how these hang (읽을 수 없다 has three different trees), but they always stand in the same order.
So their forms decide, and the tree is not asked.
"""

from collections.abc import Sequence

from yeonri.document.grammar.shapes import NO_STEM
from yeonri.document.grammar.units import Unit

NEGATORS = ("안", "못", "아니")
LIGHT_VERBS = ("하", "되", "시키", "당하", "드리", "받", "지")
_AFTER = {
    "어 아 여 어다": "주 드리 지 버리 놓 두 내 대 있 계시 달 가지 치우",
    "고": "싶 프 계시 있",
    "지": "않 못하 아니하 말 마",
    "게 게끔": "되 하",
    "어야 아야 여야 어야지": "하 되 겠",
    "려고 으려고 려 으려 고자 곤 도록 기": "하",
    "기": "위하 시작 때문 마련",
    "나 ㄴ가 은가 는가 ㄹ까 을까 려나": "보 싶",
    "면 으면": "싶 되",
    "면 으면 어서 아서 여서 어선": "안되 아니되",
    "어도 아도 여도": "되",
    "ㄹ지 을지": "모르",
}
AUXILIARIES = frozenset(
    (ending, verb) for endings, verbs in _AFTER.items() for ending in endings.split() for verb in verbs.split()
)
"""Endings, and the words that are auxiliaries after them whatever their tag."""
_COMPLETED_BY = {
    "수": ("있", "없"),
    "적": ("있", "없"),
    "바": ("있", "없"),
    "리": ("없",),
    "것": ("같", "아니"),
    "거": ("같", "아니"),
    "뿐": ("아니",),
    "듯": ("하", "싶"),
    **dict.fromkeys(("만", "뻔", "척", "법"), ("하",)),
}
"""Bound nouns, and the verbs with which they make an auxiliary: 갈 수 있다."""
_MODAL_NOUNS = (
    "것",
    "거",
    "뿐",
    "터",
    "중",
    "듯",
    "만",
    "뻔",
    "척",
    "법",
    "듯하",
    "듯싶",
    "만하",
    "뻔하",
    "모양",
    "편",
)
_PLANS = ("예정", "계획", "방침", "전망", "생각")
_PARTICLES = {"는": "JX", "은": "JX", "ㄴ": "JX", "을": "JKO", "나": "JC", "가": "JKS"}
_SUFFIXES = ("VCP", "XSV", "XSA", "XSN")


def joined(units: list[Unit]) -> list[Unit]:
    """집 | 에서 | 먹고 | 싶지 | 않다 gives 집에서 and 먹고 싶지 않다."""
    kept: list[Unit] = []
    owed = 0
    for place, unit in enumerate(units):
        if not owed and kept:
            host, tag = kept[-1], unit.tags[0]
            if host.stem != NO_STEM:
                owed = tag[0] in "JE" or _auxiliary_length(host, unit, units[place + 1 : place + 3])
            elif tag[0] in "JE" or tag in _SUFFIXES:
                owed = _completes(host, unit)
            elif unit.start == host.end:
                owed = _is_compound(host, unit)
        if owed:
            kept[-1].absorb(unit)
            owed -= 1
        else:
            kept.append(unit)
    return kept


def _completes(host: Unit, suffix: Unit) -> bool:
    """Whether a particle or suffix that stands alone belongs to the word before it: 티브이 에서, 이해 할."""
    if suffix.tags[0][0] == "E":  # after an aside that ends in a verb: 사업자(대리인을 포함한다)는
        suffix.retag(0, _PARTICLES.get(suffix.form, "JKQ"))
    return suffix.tags[0] not in ("XSV", "XSA") or (not host.case and host.form not in NEGATORS)


def _is_compound(host: Unit, unit: Unit) -> bool:
    """Whether two pieces with no space between them are one word: 30 and %, or 공부 and 했다."""
    if host.case or not host.is_noun:
        return False
    if unit.form in LIGHT_VERBS and unit.stem == 0 and host.ending_tag in ("NNG", "XR", "SL"):
        if host.form in NEGATORS:
            return False
        unit.retag(0, "XSA" if unit.tags[0] == "VA" else "XSV")
        return True
    return unit.tags[0] == "SW" or (host.ending_tag == "SW" and unit.stem == NO_STEM)


def _auxiliary_length(verb: Unit, unit: Unit, rest: Sequence[Unit]) -> int:
    """How many units, from `unit` on, only add tense, aspect, negation or mood to the verb."""
    ending, form = verb.ending, unit.form
    if verb.ending_tag == "ETM":
        return 0 if verb.is_quoted else _modal_length(verb, unit, rest)
    if unit.start > verb.end + 1 and unit.word.id > verb.last_word.id + 1:
        return 0
    if (ending, form) in AUXILIARIES:
        if ending == "게" and verb.form in ("그렇", "이렇", "저렇", "어떻"):
            return 0
        return unit.stem != NO_STEM or unit.tags[0] == "NNB"
    if unit.stem == 0:
        if form == "하" and ending in ("면", "으면"):  # 왔으면 한다
            return verb.tags[verb.last - 1] == "EP"
        return unit.tags[0] == "VX" and (ending in ("어", "아", "여") or (ending == "고" and form in ("말", "나")))
    if form in NEGATORS and (unit.stem == 1 or (rest and rest[0].stem == 0)):
        helper, length = (unit.morphemes[1].form, 1) if unit.stem == 1 else (rest[0].form, 2)
        forbids = helper == "되" and ending in ("면", "으면", "어서", "아서", "여서", "어선")
        return length if forbids or (ending, helper) == ("지", "하") else 0
    return 0


def _modal_length(verb: Unit, noun: Unit, rest: Sequence[Unit]) -> int:
    """The same after a relative ending, where the auxiliary begins with a bound noun."""
    form, future = noun.form, verb.ending in ("ㄹ", "을")
    if noun.stem != NO_STEM:
        if noun.stem > 1 and noun.tags[1] != "JX":
            return 0
        if form in _PLANS:
            return future and noun.is_copula
        # After 는, 것 is a real noun: 취미는 읽는 것이다.
        return form in _MODAL_NOUNS and (form, verb.ending) != ("것", "는")
    if noun.last or form not in _COMPLETED_BY:
        return 0
    if rest and rest[0].stem == 0 and rest[0].form in _COMPLETED_BY[form]:
        return 2
    if form == "수" and len(rest) > 1 and rest[0].form in ("밖에", "가", "도", "는") and rest[1].form in ("있", "없"):
        return 3
    return not noun.case and (form in ("듯", "뿐", "뻔") or (form == "것" and future and not rest))
