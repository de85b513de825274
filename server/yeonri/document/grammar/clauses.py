"""Find the predicates, and the arguments that hang from each."""

import re
from collections.abc import Sequence

from yeonri.document.grammar import lexicon
from yeonri.document.grammar.lemmas import lemma_of, sharers
from yeonri.document.grammar.roles import TOPIC_PARTICLES, is_postposition, role_of
from yeonri.document.grammar.shapes import NO_STEM
from yeonri.document.grammar.units import NO_HEAD, Passage, Unit
from yeonri.document.results import Mood

COORDINATING = frozenset({"고", "구", "며", "으며", "거나", "지만", "나", "으나", "는데", "은데", "ㄴ데"})
NAMING = ("란", "라는", "라던")
"""After a noun with no subject, these only give a name: 기생충이라는 영화."""
_BREAK = re.compile(r"\.\.|[!?…]")


class Clause:
    """A predicate while its arguments are being found."""

    subject: Unit | None = None
    object: Unit | None = None
    complement: Unit | None = None
    topic: Unit | None = None
    modifies: Unit | None = None
    governor: "Clause | None" = None
    """The clause that it is joined to, quoted by, or that holds its noun."""
    linked = False
    """Whether it is a coordinate or adverbial clause of its governor."""
    sharers: Sequence[Unit] = ()
    """See `lemmas.sharers`."""
    gapped: "Sequence[Clause]" = ()
    """Earlier clauses that leave this verb out."""
    negated = False
    mood: Mood = "statement"
    asserted = True

    def __init__(self, unit: Unit, lemma: str) -> None:
        self.unit, self.lemma = unit, lemma
        self.adverbials: list[Unit] = []

    @property
    def lacks_object(self) -> bool:
        return not (self.object or self.complement) and self.unit.acts and lexicon.is_transitive(self.lemma)

    def accepts(self, subject: Unit) -> bool:
        """Whether such a thing could be its subject. 점심 cannot eat."""
        if not self.unit.acts:
            return True
        anything = lexicon.things_do(self.lemma) if self.object else not lexicon.needs_agent(self.lemma)
        return anything or lexicon.is_agent(subject)

    def inherits(self, subject: Unit) -> bool:
        """The same for a subject from outside the clause, which needs better grounds: a thing may be its object."""
        doubtful = self.lacks_object or (
            self.unit.acts and self.lemma.endswith("하다") and not lexicon.things_do(self.lemma)
        )
        return lexicon.is_agent(subject) if doubtful else self.accepts(subject)


def clauses_of(passage: Passage) -> dict[int, Clause]:
    """By the place of their unit, in order."""
    clauses = {}
    for unit in passage.units:
        if (unit.stem != NO_STEM or (unit.children and not unit.case)) and _is_predicate(passage, unit):
            clause = clauses[unit.place] = Clause(unit, lemma_of(passage, unit))
            if unit.stem > 0:
                _take_sharers(passage, clause)
            fill(passage, clause, unit.children)
    _find_governors(passage, clauses)
    return clauses


def _is_predicate(passage: Passage, unit: Unit) -> bool:
    if unit.stem == NO_STEM:
        return _is_headline(passage, unit)
    if unit.ending_tag[0] == "V" or (unit.stem == 0 and unit.tags[0] in ("XSA", "VCP")):
        return False  # a stem with no ending, or a suffix with no root, is a misreading
    if unit.ending == "게" and not unit.acts:
        return any(child.case == "JKS" for child in unit.children)
    if unit.tags[unit.stem] == "VCP" and unit.end - unit.start == 2 and unit.ending == "ㄴ" and not unit.children:
        return False  # 악인 as 악 + 인
    if unit.tags[unit.stem] == "VCP" and unit.ending in ("다", "ㄴ") and _is_inside_word(passage, unit):
        return False  # 제3호다목 as 제3호 + 다 + 목
    if unit.tags[unit.stem] == "VCP" and _gives_name(passage, unit):
        return any(child.case in ("JKS", "JX") for child in unit.children)
    return not is_postposition(unit)


def _is_inside_word(passage: Passage, unit: Unit) -> bool:
    following = passage.units[unit.place + 1 : unit.place + 2]
    return any(each.word is unit.last_word and each.is_noun and each.start <= unit.end for each in following)


def _gives_name(passage: Passage, copula: Unit) -> bool:
    if copula.ending in ("라", "라고") and copula.head != NO_HEAD:  # "회사"라 한다
        return bool(copula.case) or passage.units[copula.head].form in ("하", "부르", "불리", "칭하")
    return copula.ending in NAMING


def _is_headline(passage: Passage, unit: Unit) -> bool:
    """Whether a bare noun stands for a predicate: 정부, 대책 발표."""
    if not unit.is_noun or (unit.head != NO_HEAD and unit.function not in ("VP", "VNP", "CNJ", "ccomp")):
        return False
    arguments = [child for child in unit.children if child.function in ("SBJ", "OBJ", "dislocated") and child.is_noun]
    if not arguments or unit.ending_tag not in ("NNG", "XR") or len(unit.word.form) < 2:
        return False
    noun = lemma_of(passage, unit)
    if lexicon.is_transitive(noun + "하다") or lexicon.needs_agent(noun + "하다"):
        return True
    stated = len(noun) <= 3 and any(child.case in ("JKS", "JX") for child in arguments)  # 연기는 최고
    return stated and not any(child.case == "JKO" or child.function == "OBJ" for child in unit.children)


def _take_sharers(passage: Passage, clause: Clause) -> None:
    """In 서류를 위조 또는 변조했다, what hangs from 위조 belongs to the verb."""
    if found := sharers(passage, clause.unit):
        unit, first = clause.unit, found[0].place
        clause.sharers = found
        children = [child for parent in (*found, unit) for child in parent.children if child.place < first]
        for child in children:
            child.head = unit.place
        unit.children = sorted(children, key=lambda child: child.place)


def fill(passage: Passage, clause: Clause, dependents: Sequence[Unit]) -> None:
    """Put the dependents in their slots: first those whose particle shows their case, then the others."""
    unit, adverbials = clause.unit, clause.adverbials
    subjects: list[Unit] = []
    caseless: list[Unit] = []
    if unit.stem > 0 and unit.is_copula:
        clause.complement = unit
    for child in dependents:
        role = role_of(child, unit)
        if role == "complement" and unit.stem != NO_STEM and not lexicon.quotes(clause.lemma):
            role = "clause"
        if role in ("subject", "object", "caseless") and _is_cut_off(passage, child, unit):
            continue
        if role == "adverbial" or (role == "clause" and child.ending not in COORDINATING and child.ending_tag != "EF"):
            adverbials.append(child)
        elif role == "subject":
            subjects.append(child)
        elif role == "object":
            _take_object(passage, clause, child)
        elif role == "caseless":
            caseless.append(child)
        elif role == "complement":
            if clause.complement is unit:
                continue
            adverbials += filter(None, [clause.complement])
            clause.complement = child
    if not (subjects or caseless):
        return
    if clause.lemma in ("되다", "아니다"):
        _take_complement(clause, subjects, caseless)
    if caseless and not clause.object:
        _take_caseless_object(clause, subjects, caseless)
    elif subjects and clause.lacks_object and _is_wanted(unit) and not lexicon.is_agent(subjects[-1]):
        clause.object = subjects.pop()
    _take_subject(clause, subjects, caseless)


def _is_cut_off(passage: Passage, child: Unit, unit: Unit) -> bool:
    """Whether another sentence was run in between them, as casual writing does: 좋은 영화.. 미치겠다."""
    if child.place + 1 < unit.place:
        for other in passage.units[child.place + 1 : unit.place]:
            if other.ending_tag == "EF" and not other.case and not _is_in_quotation(passage, child, other):
                return True
    if child.case not in ("", "JX") or (child.case and child.place + 1 == unit.place):
        return False
    if not child.case and child.end - child.start == 1 and child.place:
        before = passage.units[child.place - 1]
        if before.end >= child.start and before.ending_tag == "EF":  # the tail of a misspelt ending
            return True
    return passage.units[child.place + 1].start - child.end > 1 and bool(_BREAK.search(passage.after(child)))


def _is_in_quotation(passage: Passage, outside: Unit, unit: Unit) -> bool:
    between = passage.text[outside.end - passage.shift : unit.start - passage.shift]
    return unit.function == "CMP" or any(mark in between for mark in "\"'“‘「<〈《[")


def _take_object(passage: Passage, clause: Clause, child: Unit) -> None:
    """An adjective has no object. In 영화를 재미있게 봤다 it is the next verb's, wherever the tree put it."""
    unit = clause.unit
    if unit.stem == NO_STEM or unit.acts or clause.lemma.endswith(("하다", "지다")):
        clause.adverbials += filter(None, [clause.object])
        clause.object = child
    elif unit.head != NO_HEAD and (verb := passage.units[unit.head]).acts:
        child.head = verb.place
        verb.children = sorted([*verb.children, child], key=lambda each: each.place)


def _is_wanted(unit: Unit) -> bool:
    """The object of 보고 싶다 and 볼 만하다 may take 이/가."""
    return any(morpheme.form in ("싶", "만", "만하") for morpheme in unit.morphemes[unit.stem + 1 : unit.last])


def _take_complement(clause: Clause, subjects: list[Unit], caseless: list[Unit]) -> None:
    """물이 얼음이 된다 has two nouns with 이, and the second is what the first becomes."""
    nearest = max(subjects + caseless, key=lambda child: child.place)
    marked = nearest.case == "JKC" or nearest.function == "CMP"
    denied = clause.lemma == "아니다" and (nearest.case != "JX" or not lexicon.is_person(nearest))
    if (marked or denied) and not clause.complement:
        clause.complement = nearest
        (subjects if nearest in subjects else caseless).remove(nearest)


def _take_caseless_object(clause: Clause, subjects: Sequence[Unit], caseless: list[Unit]) -> None:
    """그 책은 내가 읽었다, 밥도 먹었다 and 영화 봤다 have objects, but 나도 먹었다 and 배송 느리다 have none."""
    unit, candidate = clause.unit, caseless[-1]
    if unit.stem != NO_STEM and not unit.acts and not clause.lemma.endswith(("어하다", "아하다", " 하다")):
        return
    if labelled := [child for child in caseless if child.function == "OBJ"]:
        candidate = labelled[-1]
        if unit.form in ("되", "나", "오") or clause.lemma.endswith(("되다", "어지다")):
            return
    elif not clause.lacks_object:
        return
    elif subjects or len(caseless) > 1:
        things = [child for child in caseless if not lexicon.is_agent(child)]
        candidate = (things or caseless)[-1]
        if not things and (candidate.function == "SBJ" or (subjects and candidate.case)):
            return
    elif lexicon.is_agent(candidate):
        return
    elif lexicon.things_do(clause.lemma) and not _is_acted_on(clause):
        topical = candidate.case and candidate.particle in TOPIC_PARTICLES
        if topical or candidate.function == "SBJ":
            return
    clause.object = candidate
    caseless.remove(candidate)


def _is_acted_on(clause: Clause) -> bool:
    """Whether it is a rule on what to do with a thing: 서류는 보관해야 한다, 기간은 3년으로 한다."""
    if any(each.form in ("어야", "수") for each in clause.unit.morphemes):
        return True
    return any(each.particle in ("로", "으로") for each in clause.adverbials)


def _take_subject(clause: Clause, subjects: list[Unit], caseless: list[Unit]) -> None:
    """The nearest noun that could be the subject is, and the first of the others is the topic.

    코끼리는 코가 길다 has both. 점심은 김밥을 먹었다 has only a topic, since lunch does not eat.
    """
    if subjects:
        idiom = caseless and not caseless[-1].case and caseless[-1].place == clause.unit.place - 1  # 차가 고장 났다
        clause.subject = (caseless if idiom and not clause.object else subjects).pop()
    else:
        for child in reversed(caseless):
            if clause.accepts(child) and (child.case or child.function == "SBJ" or not clause.object):
                clause.subject = child
                caseless.remove(child)
                break
    if outer := sorted(subjects + caseless, key=lambda child: child.place):
        if outer[0].case or outer[0].function == "SBJ":
            clause.topic = outer.pop(0)
        clause.adverbials += outer


def _find_governors(passage: Passage, clauses: dict[int, Clause]) -> None:
    units = passage.units
    for clause in clauses.values():
        unit = clause.unit
        head = unit.head
        while head != NO_HEAD and head not in clauses:
            head = units[head].head
        if unit.ending_tag == "ETM" and unit.head != NO_HEAD:
            noun = units[unit.head]
            if noun.is_noun or noun.is_copula:
                clause.modifies = noun
        if head != NO_HEAD:
            clause.governor = clauses[head]
            clause.linked = head == unit.head and unit.ending_tag not in ("ETM", "EF") and not unit.is_quoted
