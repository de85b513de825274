"""What a dependent is to its predicate, from its relation and, where UD's is vague, from its particles."""

from enum import Enum, auto

from yeonri.document.grammar.units import Unit, is_quoted


class Role(Enum):
    SUBJECT = auto()
    OBJECT = auto()
    COMPLEMENT = auto()
    TOPIC = auto()
    """Marked only by 은/는, 도 or 만, which hide its case."""
    ADVERBIAL = auto()
    CLAUSE = auto()
    """A coordinate or subordinate clause."""
    OTHER = auto()


LABELLED = {
    **dict.fromkeys(["SBJ", "nsubj", "csubj"], Role.SUBJECT),
    **dict.fromkeys(["OBJ", "obj"], Role.OBJECT),
    "CMP": Role.COMPLEMENT,
    "AJT": Role.ADVERBIAL,
}
ADVERBIALS = {"AP", "advmod", "obl", "iobj", "advcl", "dislocated"}
CASES = {"JKS": Role.SUBJECT, "JKC": Role.COMPLEMENT, "JKO": Role.OBJECT, "JKB": Role.ADVERBIAL, "JKG": Role.OTHER}
CASELESS = {"은", "는", "ㄴ", "도", "만", "조차", "마저", "란", "이란", "이야말로", "야말로", "밖에"}
TIMES = {
    *("오늘", "어제", "내일", "올해", "지난해", "작년", "내년", "지금", "현재", "이제", "요즘", "최근", "오늘날"),
    *("이번", "이날", "당시", "처음", "원래", "때", "동안", "이후", "후", "뒤", "경우", "년", "월"),
}
POSTPOSITIONS = {"대하", "관하", "의하", "위하", "통하", "인하", "비하", "따르", "더불", "비롯", "비롯하", "걸치"}


def role_of(unit: Unit, predicate: Unit) -> Role:
    function, particles = unit.function, unit.particles
    if function in ("nsubj", "csubj") and predicate.core[0].form in ("되", "아니"):
        nearest = [child for child in predicate.children if child.function in ("nsubj", "csubj")][-1]
        if unit is nearest and (function == "csubj" or any(particle.tag == "JKC" for particle in particles)):
            return Role.COMPLEMENT
    if function in LABELLED and not (function == "AJT" and is_quoted(unit)):
        return LABELLED[function]
    if unit.ending.tag == "ETM" or unit.core[0].tag == "MAJ":
        return Role.OTHER
    if is_quoted(unit):
        return Role.COMPLEMENT
    if unit.stem is not None and not unit.is_noun and unit.ending.tag != "ETN":
        return Role.ADVERBIAL if is_postposition(unit) or unit.ending.form == "게" else Role.CLAUSE
    if function in ("NP", "compound", "nmod") or (function in ("CNJ", "conj") and predicate.is_copula):
        return Role.OTHER
    for particle in particles:
        if particle.tag in CASES:
            return CASES[particle.tag]
    if function in ("dislocated", "advcl", "conj") and particles and unit.ending.tag != "MAG":
        caseless = all(particle.form in CASELESS for particle in particles)
        return Role.TOPIC if caseless and unit.ending.form not in TIMES else Role.ADVERBIAL
    return Role.ADVERBIAL if function in ADVERBIALS or unit.ending.tag in ("MAG", "ETN") else Role.OTHER


def is_postposition(unit: Unit) -> bool:
    """Whether a verb only marks the noun before it, as in 사건에 대해 and 가족을 위한."""
    if unit.core[0].form not in POSTPOSITIONS or unit.auxiliaries or not unit.children:
        return False
    marked = unit.children[-1]
    if unit.core[0].form == "따르" and any(particle.tag == "JKO" for particle in marked.particles):
        return False
    bare = not any(morpheme.tag in ("EP", "EF") for morpheme in unit.core)
    return bare and marked.function not in ("SBJ", "nsubj") and unit.ending.form not in ("고", "며")
