"""Noun phrases and clauses as stretches of the text, without their particles."""

import re

from yeonri.document.grammar.arcs import MODIFIERS
from yeonri.document.grammar.lemmas import CONJUNCTIONS, sharers
from yeonri.document.grammar.marks import words_in
from yeonri.document.grammar.passages import passages_of
from yeonri.document.grammar.shapes import ADVERBS, NO_STEM, PUNCTUATION
from yeonri.document.grammar.units import Passage, Unit
from yeonri.document.results import Phrase, Sentence, make_phrase

RELATIVE_TIMES = frozenset({"때", "동안", "전", "후", "뒤", "이후", "직후", "다음", "경우"})
_CLOSERS = dict(zip("([{<〈《「『【（“‘\"'", ")]}>〉》」』】）”’\"'", strict=True))
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
_JOINS = re.compile(r"""\s*(?:[,·ㆍ/&:~\-–'"‘’“”<>〈〉《》「」『』\[\]]\s*|\([^()]*\)\s*)*""")
"""What may lie between two words of one phrase. A full stop, an emoji or a clause number may not."""


def noun_phrases(sentence: Sentence) -> tuple[Phrase, ...]:
    found = [phrase for passage in passages_of(sentence) for phrase in _outermost_nouns(passage)]
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: phrase.start):
        if not kept or kept[-1].end <= phrase.start:  # an aside's nouns may lie within their bearer
            kept.append(phrase)
    return tuple(kept)


def _outermost_nouns(passage: Passage) -> list[Phrase]:
    phrases, edge = [], len(passage.units)
    for unit in reversed(passage.units):  # heads come first, and take in their modifiers
        if verbs := sharers(passage, unit):
            edge = min(edge, verbs[0].place)
        elif unit.place < edge and (unit.is_noun or unit.is_copula):
            first = reach(passage, unit, conjuncts=False)
            edge = first.place
            if not (first is unit and unit.tags[0] == "NNB" and _last_of_noun(unit) == 0):
                phrases.append(_phrase(passage, unit, first, _last_of_noun(unit)))
    return phrases


def argument(passage: Passage, unit: Unit) -> Phrase:
    """What a dependent stands for: a noun with its modifiers and conjuncts, or else a whole clause."""
    if unit.is_noun:
        return noun(passage, unit)
    return _phrase(passage, unit, _leftmost(unit), unit.last)


def noun(passage: Passage, unit: Unit, after: int = -1) -> Phrase:
    """The unit's noun with those of its modifiers and conjuncts that lie beyond the place `after`."""
    last = unit.last if unit.is_noun else _last_of_noun(unit)
    if not unit.children:
        return _phrase(passage, unit, unit, last)
    first = reach(passage, unit, after=after)
    if after < 0 and first.place and (first.tags[0] == "NNB" or first.form in RELATIVE_TIMES):
        clause = passage.units[first.place - 1]
        if clause.head == first.place and clause.ending_tag in ("ETM", "ETN"):  # 것 and 뒤 say nothing without it
            first = _leftmost(clause)
    for child in unit.children:
        if _is_conjunct(child, first):
            return _phrase(passage, unit, first, last, _conjuncts(passage, unit, first, after))
    return _phrase(passage, unit, first, last)


def _is_conjunct(unit: Unit, first: Unit) -> bool:
    return unit.function == "CNJ" and unit.is_noun and unit.place >= first.place


def _conjuncts(passage: Passage, unit: Unit, first: Unit, after: int) -> tuple[Phrase, ...]:
    members = [unit]
    for member in members:
        members += [child for child in member.children if _is_conjunct(child, first)]
    return tuple(
        _phrase(passage, member, reach(passage, member, conjuncts=False, after=after), _last_of_noun(member))
        for member in sorted(members, key=lambda member: member.place)
    )


def reach(passage: Passage, unit: Unit, *, conjuncts: bool = True, after: int = -1) -> Unit:
    """Where the noun phrase begins: leftwards through its modifiers, up to the first thing that is not one.

    In 친구가 쓴 한국의 큰 도시, it passes 큰 and 한국의, and stops at the clause 쓴.
    """
    units, place = passage.units, unit.place
    first = following = unit
    for before in range(place - 1, after, -1):
        other = units[before]
        if other.form in CONJUNCTIONS and other.tags[0] in ADVERBS:
            following = other
            continue
        if not (before < other.head <= place and _modifies_noun(other, units[other.head])):
            break
        if not conjuncts and other.head == place and other.function == "CNJ":
            break
        spaced = following.start - other.end == 1 and passage.text[other.end - passage.shift] == " "
        if not spaced and not _JOINS.fullmatch(passage.after(other)):
            break
        first = following = other
    return first


def _modifies_noun(unit: Unit, head: Unit) -> bool:
    """Whether it belongs inside a noun phrase: not a clause, though a bare adjective does."""
    if unit.stem == NO_STEM:
        if unit.ending_tag in ADVERBS:
            return head.stem != NO_STEM and not head.is_copula  # 아주 큰 도시
        if unit.case:
            return unit.case in ("JKG", "JC") or (unit.function == "CNJ" and unit.case not in ("JKS", "JKO"))
        vague = unit.function in ("dep", "AP") and head.stem == NO_STEM
        return vague or unit.function in MODIFIERS or unit.ending_tag == "MM"
    if unit.ending_tag == "ETN":  # 보기 쉬움의 정도
        return not unit.children and (unit.case in ("JKG", "JC") or (not unit.case and head.is_noun))
    if unit.form in ("같", "지나") and unit.ending_tag == "ETM":  # 같은 법, 지난 가을
        return not unit.children
    if unit.ending_tag != "ETM" or unit.acts or unit.is_copula or unit.last > unit.stem + 1:
        return False
    return unit.form not in ("있", "없", "아니") and all(child.ending_tag == "MAG" for child in unit.children)


def _leftmost(unit: Unit) -> Unit:
    """Where its clause begins: past conjunctions, and past sentences that were run into this one."""
    while True:
        first = None
        for child in unit.children:
            if child.ending_tag == "EF" and not child.case and child.place + 1 < unit.place:
                first = None
            elif first is None and child.ending_tag not in ("MAJ", "IC"):
                first = child
        if first is None:
            return unit
        unit = first


def _last_of_noun(unit: Unit) -> int:
    """Where the noun ends among the unit's morphemes: before its particles, or before 이다."""
    if unit.stem < 1:
        return unit.last
    last = unit.stem - 1
    while last and (unit.tags[last][0] == "J" or unit.tags[last] in PUNCTUATION):
        last -= 1
    return last


def _phrase(passage: Passage, unit: Unit, first: Unit, last: int, conjuncts: tuple[Phrase, ...] = ()) -> Phrase:
    """From the beginning of `first` to morpheme `last` of `unit`."""
    text, shift, words, _, asides = passage
    morphemes = unit.morphemes
    form, _, last_start, last_end = morphemes[last]
    start, end = first.start - shift, last_end - shift
    if last_end in asides and text[asides[last_end] - shift - 1] in _OPENERS:  # 한국(韓國)
        end = asides[last_end] - shift
    if text[end : end + 1] in _OPENERS or text[start - 1 : start] in _CLOSERS:
        start, end = _balanced(text, start, end)
    tag = unit.tags[last]
    if tag == "NP" or (tag[0] == "N" and last + 1 < len(morphemes) and morphemes[last + 1].start < last_end):
        # A contraction (난, 이건, 내가) cannot be cut between its parts, so the noun is spelled out.
        spelled = text[start : last_start - shift] + form + text[last_end - shift : end]
    else:
        spelled = text[start:end]
    start, end = start + shift, end + shift
    if start == first.start and end == last_end and unit.word is unit.last_word:
        members = words[first.word.id - 1 : unit.word.id]
    else:
        members = words_in(words, start, end)
    particle = unit.particle if unit.case and last == unit.last else ""
    return make_phrase(spelled, start, end, unit.word, members, particle, conjuncts)


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in the brackets and quotation marks next to the stretch whose partners lie inside it."""
    while True:
        after, before = text[end : end + 1], text[start - 1 : start]
        if after in _OPENERS and _unmatched(text[start:end], _OPENERS[after], after):
            end += 1
        elif before in _CLOSERS and _unmatched(text[start:end], _CLOSERS[before], before):
            start -= 1
        else:
            return start, end


def _unmatched(text: str, mark: str, partner: str) -> bool:
    return text.count(mark) % 2 == 1 if mark == partner else text.count(mark) > text.count(partner)
