"""Predicates with their arguments and mood, found in passes over a passage's units.

For 민수는 친구가 쓴 책을 읽고 자고 싶다:

    clauses_of       쓰다(친구), 읽다(object 책), 자다(민수)
    split_gapped     nothing here; it parts 민수는 사과를, 지수는 배를 샀다
    relate           쓰다 takes its noun 책 as object
    raise_judge      nothing here; it gives 장관이 to the second verb of 장관이 필요하다고 인정한다
    carry_forwards   nothing here; it would pass 민수 on, had the tree hung it from 읽다
    lend_backwards   읽다 takes 민수 from 자다
    find_moods       자다 is a wish, and 읽다 with it; 쓰다 is asserted
"""

from operator import attrgetter

from yeonri.document.grammar import gaps
from yeonri.document.grammar.clauses import Clause, clauses_of
from yeonri.document.grammar.lemmas import lemma_of
from yeonri.document.grammar.moods import find_moods
from yeonri.document.grammar.passages import passages_of
from yeonri.document.grammar.phrases import argument, noun
from yeonri.document.grammar.units import Passage, Unit
from yeonri.document.results import Phrase, Predicate, Sentence, make_predicate


def predicates(sentence: Sentence) -> tuple[Predicate, ...]:
    passages = passages_of(sentence, with_verbs=True)
    found: list[Predicate] = []
    for passage in passages:
        phrases = _Phrases()
        phrases.passage = passage
        for clause in _completed_clauses(passage):
            for slots in (*clause.gapped, clause):
                for verb in (*clause.sharers, clause.unit):
                    found.append(_finished(phrases, clause, slots, verb))
    if len(passages) > 1:
        found.sort(key=lambda predicate: predicate.word.id)
    return tuple(found)


def _completed_clauses(passage: Passage) -> list[Clause]:
    clauses = list(clauses_of(passage).values())
    for clause in clauses:
        if clause.modifies:
            gaps.relate(clause)
        elif clause.governor and clause.governor.complement is clause.unit:
            gaps.raise_judge(clause)
        if not clause.modifies and (clause.object or clause.adverbials):
            gaps.split_gapped(passage, clause)
    if len(clauses) > 1:
        gaps.carry_forwards(clauses)
        gaps.lend_backwards(clauses)
    for clause in clauses:
        if clause.adverbials and not clause.subject:
            gaps.promote_organisation(clause)
    find_moods(passage, clauses)
    return clauses


class _Phrases(dict[Unit, Phrase]):
    """Each unit's phrase, made once however many clauses share it."""

    passage: Passage

    def __missing__(self, unit: Unit) -> Phrase:
        phrase = self[unit] = argument(self.passage, unit)
        return phrase

    def of(self, unit: Unit, clause: Clause, described: Phrase | None) -> Phrase:
        """A noun that a relative clause describes is taken without that clause."""
        if unit.place < clause.unit.place:
            return self[unit]
        if unit is clause.modifies and described:
            return described
        holder = clause.governor
        while holder and holder.unit.place < unit.place:
            if holder.modifies is unit:
                return noun(self.passage, unit, after=holder.unit.place)
            holder = holder.governor
        return noun(self.passage, unit) if unit is clause.unit else self[unit]


def _finished(phrases: _Phrases, clause: Clause, slots: Clause, verb: Unit) -> Predicate:
    """`slots` differs from `clause` where the verb is left out, and `verb` from its unit where 하다 is shared."""
    passage, unit, lemma, asserted = phrases.passage, clause.unit, clause.lemma, clause.asserted
    if verb is not unit:
        lemma = lemma_of(passage, verb) + unit.morphemes[unit.stem].form + "다"
    if clause.sharers and not clause.negated and passage.units[unit.place - 1].form in ("또는", "혹은"):
        asserted = False
    described = noun(passage, clause.modifies, after=unit.place) if clause.modifies else None
    if len(slots.adverbials) > 1:
        slots.adverbials.sort(key=attrgetter("place"))
    return make_predicate(
        lemma,
        passage.text[verb.start - passage.shift : unit.end - passage.shift],
        verb.word,
        slots.subject and phrases.of(slots.subject, clause, described),
        slots.object and phrases.of(slots.object, clause, described),
        slots.complement and phrases.of(slots.complement, clause, described),
        slots.topic and phrases[slots.topic],
        tuple(map(phrases.__getitem__, slots.adverbials)),
        described,
        clause.negated,
        clause.mood,
        asserted,
    )
