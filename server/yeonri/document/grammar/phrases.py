"""Noun phrases and clauses as stretches of the text, without their particles."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from yeonri.document.grammar.units import Unit, units_of
from yeonri.document.results import Morpheme, Phrase, Sentence

CONJUNCTS = {"CNJ", "conj"}
NOUN_MODIFIERS = {"NP", "MOD", "DP", "compound", "nmod", "nummod", "det", "amod", "appos", "cc", *CONJUNCTS}
CONJUNCTIONS = {"및", "또는", "혹은", "그리고"}
RELATIVE_TIMES = {"때", "동안", "전", "후", "뒤", "이후", "직후", "다음", "경우"}
BRACKETS = tuple(zip("([{<〈《「『【（“‘\"'", ")]}>〉》」』】）”’\"'", strict=True))


def noun_phrases(sentence: Sentence) -> tuple[Phrase, ...]:
    nouns = [unit for unit in units_of(sentence) if unit.is_copula or (unit.is_noun and not unit.auxiliaries)]
    phrases: list[Phrase] = []
    for unit in sorted(nouns, key=lambda unit: -unit.core[-1].end):  # heads come first, and take in their modifiers
        if not phrases or unit.core[0].start < phrases[-1].start:
            phrase = _noun(sentence, unit, _reach(unit, conjuncts=False))
            alone = unit.core[0].tag == "NNB" and (phrase.start, phrase.end) == unit.core[0][2:]
            if not alone and (not phrases or phrase.end <= phrases[-1].start):
                phrases.append(phrase)
    return tuple(reversed(phrases))


def argument(sentence: Sentence, unit: Unit) -> Phrase:
    """What a dependent stands for: a noun with its modifiers and conjuncts, or else a whole clause."""
    if unit.is_noun and unit.stem is None:
        return noun(sentence, unit)
    return _phrase(sentence, unit, _leftmost(unit), unit.ending, unit.particles)


def noun(sentence: Sentence, unit: Unit, after: int = -1) -> Phrase:
    """The unit's noun with the modifiers and conjuncts that begin beyond `after`."""
    start = _reach(unit, after=after)
    bound = unit.core[0].tag == "NNB" or unit.core[0].form in RELATIVE_TIMES
    if bound and start == unit.core[0].start and after < 0:  # 것 and 뒤 say nothing without their clause
        start = min([start, *(_leftmost(child) for child in unit.children if child.ending.tag in ("ETM", "ETN"))])
    members, waiting = [], [unit]
    while waiting:
        members.append(member := waiting.pop())
        waiting += [child for child in member.children if _is_conjunct(child) and child.core[0].start >= start]
    phrase = _noun(sentence, unit, start)
    if len(members) == 1:
        return phrase
    parts = [_noun(sentence, member, _reach(member, conjuncts=False, after=after)) for member in members]
    return replace(phrase, conjuncts=tuple(sorted(parts, key=lambda part: part.start)))


def _is_conjunct(unit: Unit) -> bool:
    return unit.function in CONJUNCTS and unit.is_noun


def _is_conjunction(unit: Unit) -> bool:
    return unit.core[0].form in CONJUNCTIONS


def _modifies_noun(unit: Unit, head: Unit) -> bool:
    """Whether it belongs inside a noun phrase: not a clause, though a bare adjective does."""
    stem = unit.stem
    if stem is None:
        if unit.core[0].tag in ("MAG", "MAJ"):
            return _is_conjunction(unit) or not head.is_copula
        vague = unit.function in ("dep", "advmod") and not unit.particles and not head.is_copula
        return vague or unit.function in NOUN_MODIFIERS
    adjective = unit.core[stem].tag in ("VA", "XSA", "VCP") and not unit.is_copula and not unit.auxiliaries
    return adjective and unit.ending.tag == "ETM" and all(child.core[0].tag == "MAG" for child in unit.children)


def _reach(unit: Unit, *, conjuncts: bool = True, after: int = -1) -> int:
    """Where the noun phrase begins: leftwards through its modifiers, up to the first thing that is not one."""
    start = unit.core[0].start
    waiting = [(child, unit) for child in unit.children]
    while waiting:
        child, head = waiting.pop()
        if child.word.id > head.word.id:
            continue
        own_conjunct = head is unit and _is_conjunct(child)
        if child.core[0].start < after or not _modifies_noun(child, head) or (own_conjunct and not conjuncts):
            break
        if not _is_conjunction(child):
            start = min(start, child.core[0].start)
        waiting += [(inner, child) for inner in child.children]
    return start


def _leftmost(unit: Unit) -> int:
    while unit.children and unit.children[0].word.id < unit.word.id:
        unit = unit.children[0]
    return unit.core[0].start


def _noun(sentence: Sentence, unit: Unit, start: int) -> Phrase:
    if unit.is_copula and (stem := unit.stem):
        while stem > 1 and unit.core[stem - 1].tag[0] == "J":
            stem -= 1
        return _phrase(sentence, unit, start, unit.core[stem - 1], [], unit.core[stem])
    return _phrase(sentence, unit, start, unit.ending, unit.particles)


def _phrase(
    sentence: Sentence,
    unit: Unit,
    start: int,
    last: Morpheme,
    particles: list[Morpheme],
    following: Morpheme | None = None,
) -> Phrase:
    text, shift, words = sentence.text, sentence.start, sentence.words
    start, end = (shift + at for at in _balanced(text, min(start, last.start) - shift, last.end - shift))
    following = particles[0] if particles else following
    spelled = text[start - shift : end - shift]
    if last.tag == "NP" or (following and following.start < last.end and last.tag[0] == "N"):
        # A contraction (난, 이건, 내가) cannot be cut between its parts, so the noun is spelled out.
        spelled = text[start - shift : last.start - shift] + last.form + text[last.end - shift : end - shift]
    own = words[bisect_right(words, start, key=lambda w: w.end) : bisect_left(words, end, key=lambda w: w.start)]
    return Phrase(spelled, start, end, unit.word, own, "".join(particle.form for particle in particles))


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """Take in the brackets and quotation marks next to the stretch whose partners lie inside it."""
    while True:
        for opener, closer in BRACKETS:
            if text[end : end + 1] != closer and text[start - 1 : start] != opener:
                continue
            opened, closed = text.count(opener, start, end), text.count(closer, start, end)
            odd = opener == closer and opened % 2
            if (odd or opened > closed) and text[end : end + 1] == closer:
                end += 1
                break
            if (odd or opened < closed) and text[start - 1 : start] == opener:
                start -= 1
                break
        else:
            return start, end
