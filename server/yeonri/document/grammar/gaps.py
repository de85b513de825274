"""Fill the slots that a clause leaves to the rest of its sentence. Where two readings are open, a slot stays empty."""

from collections.abc import Collection, Iterator, Sequence

from yeonri.document.grammar import lexicon
from yeonri.document.grammar.clauses import COORDINATING, Clause, fill
from yeonri.document.grammar.roles import TOPIC_PARTICLES
from yeonri.document.grammar.shapes import NO_STEM
from yeonri.document.grammar.units import NO_HEAD, Passage, Unit

SAME_SUBJECT = frozenset({"고", "며", "으며", "거나", "면서", "으면서", "려고", "으려고", "러", "으러", "고자", "다가"})
SEQUENTIAL = frozenset({"어", "아", "어서", "아서"})
CONTRASTING = frozenset({"지만", "나", "으나", "는데", "은데", "ㄴ데", "되"})
OTHER_SUBJECT = frozenset({"도록", "게", "든", "든지", "듯", "듯이", "는지", "ㄴ지", "은지", "ㄹ지", "을지"})
OCCASIONS = frozenset({"때", "뒤", "후", "다음", "이후", "직후", "동안", "채", "경우"})
ANNOUNCING = frozenset({"밝히다", "발표하다", "약속하다", "선언하다"})
"""Verbs whose quoted clause is about the speaker unless it says otherwise: 경찰은 그를 구속했다고 밝혔다."""
JUDGING = ("인정하다", "판단하다")
EXISTING = ("있다", "없다")


def split_gapped(passage: Passage, clause: Clause) -> None:
    """민수는 사과를, 지수는 배를 샀다 is two clauses with one verb. Parsers tangle them, so the particles decide."""
    pairs = _parallel_pairs(passage, clause.unit)
    if len(pairs) < 2:
        return
    rest = [unit for unit in clause.adverbials if unit.place > pairs[-1][0].place and unit not in pairs[-1]]
    clause.gapped = [Clause(clause.unit, clause.lemma) for _ in pairs[:-1]]
    clause.subject = clause.object = clause.topic = None
    clause.adverbials = rest
    for each, (subject, other) in zip([*clause.gapped, clause], pairs, strict=True):
        for unit in (subject, other):
            unit.children = [child for child in unit.children if child.case in ("", "JKG", "JC")]
            unit.head = clause.unit.place
        subject.function = "SBJ"
        fill(passage, each, (subject, other))


def _marked_nouns(passage: Passage, verb: Unit) -> Iterator[Unit]:
    """The nouns with particles, from the verb back to the clause before it."""
    units = passage.units
    for place in range(verb.place - 1, -1, -1):
        unit = units[place]
        if unit.stem != NO_STEM and unit.ending_tag != "ETM" and unit.ending != "게":
            return
        if unit.is_noun and unit.case not in ("", "JKG", "JC"):
            in_relative = NO_HEAD < unit.head < verb.place and units[unit.head].ending_tag == "ETM"
            if not in_relative:
                yield unit


def _parallel_pairs(passage: Passage, verb: Unit) -> list[tuple[Unit, Unit]]:
    marked = _marked_nouns(passage, verb)
    pairs: list[tuple[Unit, Unit]] = []
    for other, subject in zip(marked, marked, strict=False):
        if other.case not in ("JKO", "JKB") or not (subject.case == "JKS" or subject.particle in ("은", "는", "ㄴ")):
            break
        if pairs and (other.case, subject.case) != (pairs[0][1].case, pairs[0][0].case):
            break
        if pairs and other.case == "JKB" and "," not in passage.after(other):
            break
        pairs.insert(0, (subject, other))
    return pairs


def relate(clause: Clause) -> None:
    """Give a relative clause its noun, in the place that the clause left empty.

    책 is the object in 민수가 읽은 책, and 학생 the subject in 책을 읽은 학생. 방 in 민수가 읽은 방 is neither.
    """
    noun, unit = clause.modifies, clause.unit
    if noun is None or (clause.subject and not clause.lacks_object) or unit.is_quoted:
        return
    if unit.morphemes[unit.last - 1].form == "위하":  # the noun is a means: 등록하기 위한 기준
        return
    name, tag = lexicon.head_noun(noun)
    if not unit.acts and not clause.lemma.endswith(("어하다", "아하다")):
        describes = unit.last == unit.stem + 1 and not unit.is_copula and clause.lemma not in (*EXISTING, "아니다")
        if tag == "NNB" and noun.tags[0] == "NNB":
            describes = lexicon.is_person(noun)
        elif name in lexicon.CONTENT_NOUNS:
            describes = describes and name not in lexicon.ADVERBIAL_NOUNS and name not in ("이유", "탓", "덕분", "점")
        else:
            describes = True
        clause.subject = noun if describes else None
    elif name in lexicon.CONTENT_NOUNS or (noun.tags[0] == "NNB" and not lexicon.is_person(noun)):
        return
    elif any(child.ending == "게" and child.acts for child in unit.children):  # 울게 만드는 영화
        clause.subject = clause.subject or noun
    elif clause.lacks_object and (clause.subject or not _may_act(noun, clause)):
        serial = any(
            child.ending == "어" and child.place + 1 == unit.place and child.children for child in unit.children
        )
        if not serial and (not lexicon.is_place(noun) or lexicon.takes_place(clause.lemma)):  # 빵을 찍어 먹는 소스
            clause.object = noun
    elif clause.lacks_object and lexicon.takes_person(clause.lemma):
        return  # 좋아하는 배우 may like or be liked
    elif clause.inherits(noun) and not _is_setting(clause, noun):
        clause.subject = noun


def _may_act(noun: Unit, clause: Clause) -> bool:
    """A name is taken for a product's or a film's after a verb that people do to things: 어제 산 아이폰."""
    if lexicon.head_noun(noun)[1] in ("NNP", "SL") and not lexicon.takes_person(clause.lemma):
        return lexicon.is_person(noun) or lexicon.is_organisation(noun)
    return lexicon.is_agent(noun)


def _is_setting(clause: Clause, noun: Unit) -> bool:
    """Whether a thing is only where or why it happens: 어제 간 식당, 보면 잠드는 영화, 떠나고 싶은 날씨."""
    unit = clause.unit
    felt = any(each.form in ("싶", "프") for each in unit.morphemes) or any(
        each.ending in ("면", "어도") for each in unit.children
    )
    located = clause.lemma in ("가다", "오다", "살다", "하다") and lexicon.is_place(noun)
    return (felt or located) and not lexicon.is_agent(noun)


def raise_judge(clause: Clause) -> None:
    """In 장관이 필요하다고 인정하면, the minister judges, and is not what is needed."""
    main, judge = clause.governor, clause.subject
    if main and judge and main.complement is clause.unit and main.lemma in JUDGING and not main.subject:
        described = clause.topic is None and not clause.unit.acts and not clause.unit.is_copula
        if described and (lexicon.is_person(judge) or lexicon.is_organisation(judge)):
            main.subject, clause.subject = judge, None
            clause.unit.children = [child for child in clause.unit.children if child.place > judge.place]


def carry_forwards(clauses: Collection[Clause]) -> None:
    """An earlier clause's subject goes on to the next: 민수는 밥을 먹고 잤다, but not 비가 와서 늦었다."""
    for clause in clauses:
        later = clause.governor
        if later is None or not clause.linked or later.subject or later.topic:
            continue
        subject, ending = clause.topic or clause.subject, clause.unit.ending
        if subject is None or later.modifies:
            continue
        if subject.case == "JX" and subject.particle in TOPIC_PARTICLES:
            lasts = ending in SAME_SUBJECT or ending in SEQUENTIAL or ending in CONTRASTING
            lasts = lasts and (lexicon.is_agent(subject) or _are_alike(clause, later))
        else:
            goes_on = ending in SAME_SUBJECT or (ending in SEQUENTIAL and bool(clause.object))
            lasts = goes_on and clause.unit.acts and later.unit.acts and lexicon.is_agent(subject)
        if lasts and later.inherits(subject):
            later.subject = subject


def _are_alike(clause: Clause, other: Clause) -> bool:
    """Whether both could be said of one thing: 싸고 좋다, but not 없지만 좋다."""
    if clause.lemma in EXISTING or other.lemma in EXISTING or (other.unit.is_copula and not clause.unit.is_copula):
        return False
    return clause.unit.acts == other.unit.acts and clause.unit.ending not in SEQUENTIAL


def lend_backwards(clauses: Sequence[Clause]) -> None:
    """A main clause lends its subject to a clause within it: 민수는 [밥을 먹은 뒤] 잤다, and [크고] 화려한 무대."""
    for clause in reversed(clauses):
        main = clause.governor
        if main is None or clause.subject:
            continue
        unit = clause.unit
        subject = main.subject
        if main.topic and (subject is None or subject.place > unit.place):
            subject = main.topic
        if subject and clause.inherits(subject) and subject is not clause.object and _shares(clause, main, subject):
            clause.subject = subject


def _shares(clause: Clause, main: Clause, subject: Unit) -> bool:
    unit = clause.unit
    ending, precedes = unit.ending, subject.place < unit.place
    deliberate = unit.acts and (bool(clause.object) or lexicon.needs_agent(clause.lemma))
    if not clause.linked:
        occasion = (
            clause.modifies is not None and clause.modifies.form in OCCASIONS and clause.modifies in main.adverbials
        )
        announced = main.complement is unit and main.lemma in ANNOUNCING
        return precedes and (occasion or announced) and deliberate and lexicon.is_agent(subject)
    if ending in OTHER_SUBJECT or unit.ending_tag == "ETN":
        return False
    if subject is main.modifies:
        return ending in SAME_SUBJECT or ending == "지만" or (ending in SEQUENTIAL and deliberate == main.unit.acts)
    if not precedes:
        return deliberate and ending in SAME_SUBJECT - COORDINATING and lexicon.is_agent(subject) and main.unit.acts
    if ending in SAME_SUBJECT or ending in CONTRASTING or ending in SEQUENTIAL:
        return not deliberate or lexicon.is_agent(subject) or main.unit.acts
    return deliberate and lexicon.is_agent(subject)


def promote_organisation(clause: Clause) -> None:
    """An organisation that acts takes 에서 for 이/가: 구청에서 지원금을 지급했다, but not 구청에서 친구를 만났다."""
    if clause.subject or not (clause.object or clause.complement) or clause.lemma not in lexicon.word_class("official"):
        return
    for unit in clause.adverbials:
        at = unit.is_noun and unit.particle in ("에서", "에서는", "에서도", "에선")
        if at and lexicon.is_organisation(unit) and not _is_country(unit):
            clause.subject = unit
            clause.adverbials.remove(unit)
            return


def _is_country(unit: Unit) -> bool:
    name, tag = lexicon.head_noun(unit)
    return tag == "NNP" and name in lexicon.word_class("places") and not lexicon.has_body_suffix(name)
