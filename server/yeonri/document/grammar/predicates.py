"""Predicates with their arguments, including those that a clause shares with another or leaves to its noun."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

from yeonri.document.grammar.moods import mood_of
from yeonri.document.grammar.phrases import argument, noun
from yeonri.document.grammar.roles import TIMES, Role, is_postposition, role_of
from yeonri.document.grammar.units import NOUNS, Unit, is_quoted, units_of
from yeonri.document.results import Phrase, Predicate, Sentence

COORDINATING = {"고", "며", "으며", "거나", "지만", "나", "으나", "는데", "은데", "ㄴ데"}
SAME_SUBJECT = {"고", "며", "으며", "거나", "면서", "으면서", "려고", "으려고", "러", "으러", "고자", "다가"}
ANNOUNCING = {"밝히다", "발표하다", "약속하다", "선언하다"}
"""Verbs whose quoted clause is about the speaker unless it says otherwise: 경찰은 그를 구속했다고 밝혔다."""
NEGATIVE_AUXILIARIES = {"않", "못하", "아니하", "못", "없"}
CONTENT_NOUNS = {
    *("사실", "이유", "까닭", "방법", "방식", "과정", "결과", "목적", "가능성", "필요", "예정", "계획", "모습"),
    *("소리", "상황", "상태", "정도", "가운데", "반면", "한편", "다음", "직후", "날", "순간", "기회", "혐의", "점"),
    *("나머지", "채", "만큼", "대신", "전", "이래", "도중", "역할"),
    *TIMES,
}
"""Nouns that a clause spells out or dates, without their having a part in it: 그가 떠난 이유."""
PEOPLE = {
    *("사람", "이", "자", "분", "씨", "아이", "학생", "친구", "남자", "여자", "남성", "여성"),
    *("나", "저", "너", "그", "그녀", "우리", "저희", "당신"),
}


@dataclass(slots=True)
class Clause:
    """A predicate while its arguments are being found."""

    unit: Unit
    lemma: str
    subject: Phrase | None = None
    object: Phrase | None = None
    complement: Phrase | None = None
    topic: Phrase | None = None
    modifies: Phrase | None = None
    adverbials: tuple[Phrase, ...] = ()
    linked: tuple[Unit, ...] = ()
    """Its coordinate and subordinate clauses."""

    @property
    def lacks_object(self) -> bool:
        return not (self.object or self.complement) and self.lemma in _transitive_verbs()


def predicates(sentence: Sentence) -> tuple[Predicate, ...]:
    units = units_of(sentence)
    clauses = {unit: _clause(sentence, unit) for unit in units if _is_predicate(unit)}
    for clause in clauses.values():
        earlier = [clauses[unit] for unit in clause.linked if unit in clauses and unit.word.id < clause.unit.word.id]
        clause.subject = clause.subject or next(filter(None, map(_lasting_subject, reversed(earlier))), None)
    for unit in units:
        for child in unit.children:
            if child in clauses and child.ending.tag == "ETM" and (unit.is_noun or unit.is_copula):
                _relate(sentence, clauses[child], unit)
    for clause in reversed(clauses.values()):
        for unit in clause.linked:
            if unit in clauses and not clauses[unit].subject:
                clauses[unit].subject = _shared_subject(clause, unit)
    return tuple(_finished(sentence, clause) for clause in clauses.values())


def _is_predicate(unit: Unit) -> bool:
    has_arguments = any(child.function in ("SBJ", "OBJ", "nsubj", "obj", "dislocated") for child in unit.children)
    if unit.stem is None:  # a headline ends in a bare noun: 정부, 대책 발표
        return has_arguments and unit.is_noun and not unit.particles
    manner = unit.ending.form == "게" and unit.core[unit.stem].tag in ("VA", "XSA")
    return not is_postposition(unit) and (has_arguments or not manner)


def _clause(sentence: Sentence, unit: Unit) -> Clause:
    """The arguments that hang from the predicate itself."""
    clause = Clause(unit, _lemma(sentence, unit))
    roles = [(child, role_of(child, unit)) for child in unit.children]
    found = {role: [child for child, own in roles if own is role] for role in Role}
    times = [child for child in found[Role.ADVERBIAL] if child.core[0].form in TIMES]  # 밥을 먹은 뒤
    clause.linked = (
        *found[Role.CLAUSE],
        *(inner for time in times for inner in time.children if inner.stem is not None),
    )
    if clause.lemma in ANNOUNCING:
        clause.linked += tuple(found[Role.COMPLEMENT])
    subjects, topics, objects, complements = (
        found[r] for r in (Role.SUBJECT, Role.TOPIC, Role.OBJECT, Role.COMPLEMENT)
    )

    if unit.is_copula:
        clause.complement = noun(sentence, unit)
    elif complements:
        clause.complement = argument(sentence, complements.pop())
    if objects:
        clause.object = argument(sentence, objects.pop())
    elif topics and clause.lacks_object and (len(subjects + topics) > 1 or _is_thing_in_focus(topics[0])):
        clause.object = argument(sentence, topics.pop())
    if candidates := subjects or topics:
        clause.subject = argument(sentence, candidates.pop())
    if outer := sorted(subjects + topics, key=lambda child: child.word.id):
        clause.topic = argument(sentence, outer[0])

    subordinate = [child for child in found[Role.CLAUSE] if child.ending.form not in COORDINATING]
    adverbials = [*found[Role.ADVERBIAL], *subordinate, *objects, *complements, *outer[1:]]
    clause.adverbials = tuple(argument(sentence, child) for child in unit.children if child in adverbials)
    return clause


def _is_thing_in_focus(unit: Unit) -> bool:
    """With no other subject in sight, 밥도 and 밥만 are still likely objects, but 나도 and 밥은 are not."""
    return unit.particles[-1].form in ("도", "만") and not _names_someone(unit)


def _names_someone(unit: Unit) -> bool:
    return any(each.tag == "NNP" or (each.tag[0] == "N" and each.form in PEOPLE) for each in unit.core)


def _acts(unit: Unit) -> bool:
    return unit.stem is not None and unit.core[unit.stem].tag in ("VV", "XSV")


def _lasting_subject(clause: Clause) -> Phrase | None:
    """The subject of an earlier clause, if it goes on to be the subject of the next."""
    if clause.topic:
        return clause.topic
    subject = clause.subject
    if subject and subject.particle in ("은", "는"):
        return subject
    ending = clause.unit.ending.form
    return subject if _acts(clause.unit) and (ending in SAME_SUBJECT or (ending == "어" and clause.object)) else None


def _shared_subject(clause: Clause, linked: Unit) -> Phrase | None:
    """The subject that a main clause lends to a linked clause that has none."""
    for phrase in (clause.subject, clause.topic):
        if phrase and phrase.end <= linked.word.start:
            return phrase
    describes = clause.subject is clause.modifies
    return clause.subject if describes or (_acts(linked) and linked.ending.form in SAME_SUBJECT) else None


def _relate(sentence: Sentence, clause: Clause, head: Unit) -> None:
    """Give a relative clause its noun, in the place that the clause left empty."""
    clause.modifies = phrase = noun(sentence, head, after=clause.unit.ending.end)
    nouns = [morpheme for morpheme in head.core if morpheme.tag.startswith("N")] or head.core
    name, bare = nouns[-1].form, phrase.start == nouns[-1].start
    if is_quoted(clause.unit) or (name in CONTENT_NOUNS and name not in ("년", "월")):
        return
    if bare and nouns[-1].tag == "NNB" and name not in PEOPLE:
        return
    if clause.lacks_object and (clause.subject or not _names_someone(head)):
        clause.object = phrase
    elif not clause.subject:
        clause.subject = phrase


def _lemma(sentence: Sentence, unit: Unit) -> str:
    core, stem = unit.core, unit.stem
    if stem is None:
        return "".join(morpheme.form for morpheme in core)
    if unit.is_copula:
        return "이다"
    first = last = stem
    roots = (*NOUNS, "XPN") if core[stem].tag[0] == "V" else (*NOUNS, "XPN", "MAG")
    while first and core[first - 1].tag.startswith(roots) and core[first - 1].end >= core[first].start:
        first -= 1
    if core[stem + 2 :] and core[stem + 2][:2] in (("지", "VX"), ("하", "VX")) and core[stem + 1].form in ("어", "아"):
        last += 2  # 만들어지다 and 싫어하다 take other arguments than 만들다 and 싫다
    elif unit.auxiliaries and core[-1].form == "게" and unit.auxiliaries[0].form == "하":
        return _slice(sentence, core[first].start, core[-1].end) + " 하다"  # so does a causative
    before = _slice(sentence, core[first].start, core[last].start) if last > stem else ""
    return (before or "".join(morpheme.form for morpheme in core[first:last])) + core[last].form + "다"


def _slice(sentence: Sentence, start: int, end: int) -> str:
    return unicodedata.normalize("NFC", sentence.text[start - sentence.start : end - sentence.start])


def _is_negated(unit: Unit) -> bool:
    stem = unit.stem or 0
    adverbs = [*unit.core[:stem], *(child.core[0] for child in unit.children)]
    count = sum(morpheme.tag == "MAG" and morpheme.form in ("안", "못") for morpheme in adverbs)
    after = [morpheme.form for morpheme in unit.morphemes[stem + 1 :]]
    for before, form in pairwise(after):
        count += (form in NEGATIVE_AUXILIARIES and before != "밖에") or (before, form) == ("지", "말")
    return count % 2 == 1


def _finished(sentence: Sentence, clause: Clause) -> Predicate:
    unit, mood = clause.unit, mood_of(clause.unit)
    return Predicate(
        lemma=clause.lemma,
        text=sentence.text[unit.core[0].start - sentence.start : unit.morphemes[-1].end - sentence.start],
        word=unit.word,
        subject=clause.subject,
        object=clause.object,
        complement=clause.complement,
        topic=clause.topic,
        adverbials=clause.adverbials,
        modifies=clause.modifies,
        negated=_is_negated(unit),
        mood=mood,
        asserted=mood == "statement",
    )


@cache
def _transitive_verbs() -> frozenset[str]:
    lines = (files("yeonri.document.grammar") / "transitive.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(verb for line in lines if not line.startswith("#") for verb in line.split())
