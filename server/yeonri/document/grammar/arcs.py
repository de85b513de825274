"""Hang each unit from a later one, whichever scheme drew the tree."""

from collections.abc import Sequence
from functools import lru_cache
from operator import gt

from yeonri.document.grammar.shapes import NO_STEM
from yeonri.document.grammar.units import NO_HEAD, Unit
from yeonri.document.results import Word

_FUNCTIONS = {
    "nsubj": "SBJ",
    "csubj": "CMP",
    "obj": "OBJ",
    "conj": "CNJ",
    **dict.fromkeys(("iobj", "obl"), "AJT"),
    **dict.fromkeys(("compound", "flat", "nummod", "appos"), "NP"),
    **dict.fromkeys(("nmod", "det", "amod", "acl", "DP"), "MOD"),
    **dict.fromkeys(("advmod", "cc"), "AP"),
    **dict.fromkeys(("vocative", "discourse"), "IP"),
}
"""UD's relations by their Sejong names. `dislocated`, `advcl`, `ccomp` and `dep` have none, and say little."""
MODIFIERS = ("NP", "MOD", "CNJ")
_AS_PARTICLES = frozenset({"란", "든", "든지", "든가", "나", "라도", "라든가", "라던가", "라든지", "라던지", "라곤"})
Arcs = tuple[list[int], list[str]]
"""For each word, the place of its head (counted from 0, and negative if it has none here) and its function."""


@lru_cache(maxsize=1024)
def function_of(relation: str) -> str:
    name = relation.rpartition("_")[2].partition(":")[0]
    return _FUNCTIONS.get(name, name)


def attach(units: list[Unit], words: Sequence[Word]) -> None:
    """Give each unit its place, head, function and children."""
    if not units:
        return
    base, count, last = words[0].id, len(words), len(units) - 1
    holders = [NO_HEAD] * count  # the first unit in each word
    for place in range(last, -1, -1):
        unit = units[place]
        unit.place = holders[unit.word.id - base] = place
        unit.head, unit.function = NO_HEAD, ""
        if unit.last_word is not unit.word:
            for inner in range(unit.word.id - base + 1, unit.last_word.id - base + 1):
                holders[inner] = place
    heads = [(word.head or 0) - base for word in words]
    functions = [function_of(word.deprel or "") for word in words]
    if sum(map(gt, heads, range(count))) < count - 1:
        turn_rightwards((heads, functions), holders)

    following, verb = None, NO_HEAD  # the next unit, and the next predicate
    for unit in reversed(units):
        if following is None or following.word is not unit.last_word:
            at = unit.last_word.id - base
            head = heads[at]
            if at < head < count and holders[head] == NO_HEAD:
                at, head = _past_skipped_words(at, heads, holders)
            unit.function = functions[at]
            if at < head < count and holders[head] > unit.place:
                first = unit.head = holders[head]
                if first < last and units[first + 1].word is units[first].last_word:
                    unit.head = _receiver(unit, units, first)
        else:
            _attach_within_word(unit, following, verb)
        if unit.stem != NO_STEM:
            if unit.head == NO_HEAD or not _demote_false_predicate(unit):
                verb = unit.place
        elif unit.form in ("안", "못") and following and following.stem != NO_STEM and len(unit.tags) == 1:
            _attach_negator(unit, following)
        if unit.head != NO_HEAD:
            parent = units[unit.head]
            if unit.case == "JKO" and parent.case == "JKB" and _is_made_into(parent, units):
                parent, unit.head = units[parent.head], parent.head
            parent.children = (unit, *parent.children)
        following = unit


def turn_rightwards(arcs: Arcs, holders: Sequence[int]) -> None:
    """Where UD hangs later words from the first of a group, make a chain that ends in the last, as Sejong has.

    In 사과와 배를 샀다, 사과와 is the `obj` and 배를 its `conj`. Afterwards 배를 is the object and 사과와 its conjunct.
    """
    heads, functions = arcs
    groups: dict[int, list[int]] = {}
    for place, head in enumerate(heads):
        if 0 <= head < place and holders[place] != NO_HEAD:
            groups.setdefault(head, []).append(place)
    given = functions.copy()
    lasts: dict[int, int] = {}
    for first in sorted(groups, reverse=True):
        outer, last = (heads[first], functions[first]), first
        for member in groups[first]:
            end = lasts.get(member, member)
            if end > last:
                heads[last], functions[last], last = end, given[member], end
        heads[last], functions[last] = outer
        lasts[first] = last
        if given[groups[first][0]] == "NP" and holders[first] != holders[groups[first][0]]:  # 성공한 스티브 잡스
            heads[:first] = [last if head == first else head for head in heads[:first]]


def _past_skipped_words(at: int, heads: Sequence[int], holders: Sequence[int]) -> tuple[int, int]:
    """For a word whose head is an emoji or in an aside: the word whose function counts, and the head to take."""
    origin, head = at, heads[at]
    while at < head < len(heads) and holders[head] == NO_HEAD:
        bearer = next((place for place in range(head, at, -1) if holders[place] != NO_HEAD), None)
        if bearer is not None and holders[bearer] != holders[origin]:
            return at, bearer
        at, head = head, heads[head]
    return at, head


def _receiver(unit: Unit, units: Sequence[Unit], first: int) -> int:
    """Which unit of a word an arc means. In 생각나는영화, a subject means the verb and a modifier the noun."""
    word, place = units[first].last_word, first
    wants_noun = unit.ending_tag in ("ETM", "MM") or unit.case in ("JKG", "JC")
    wants_noun = wants_noun or (unit.function in MODIFIERS and unit.stem == NO_STEM and not unit.case)
    while True:
        candidate = units[place]
        if (candidate.is_noun or candidate.is_copula) if wants_noun else candidate.stem != NO_STEM:
            return place
        if place + 1 == len(units) or units[place + 1].word is not word:
            return place
        place += 1


def _attach_within_word(unit: Unit, following: Unit, verb: int) -> None:
    """The tree says nothing of the earlier pieces of a word, so their endings decide: 가격싸고, 좋은영화, 위조·변조."""
    touching = unit.end >= following.start
    if unit.ending_tag in ("ETM", "MM") or unit.case in ("JKG", "JC"):
        unit.head, unit.function = following.place, "CNJ" if unit.case == "JC" else "MOD"
    elif unit.is_noun and not unit.case:
        if following.form in ("없이", "같이"):
            unit.head = following.place
        elif touching and (following.stem == 0 or not (following.is_noun or following.stem > 0)):
            name = len(unit.tags) == len(unit.form) == 1 and following.ending_tag == "ETM"  # 김지운 as 김 + 지운
            unit.head = NO_HEAD if name else verb
        elif unit.ending_tag == "NP":
            unit.head = verb
        elif following.start - unit.end <= 1 and unit.word.form[unit.end - unit.word.start :][:1] != ".":
            unit.head, unit.function = following.place, "NP"
    elif unit.ending_tag != "EF":
        unit.head = verb


def _is_made_into(noun: Unit, units: Sequence[Unit]) -> bool:
    """Sejong hangs the object of 보호를 목적으로 한다 from 목적으로, though it is the verb's."""
    return noun.is_noun and noun.head == noun.place + 1 and units[noun.head].form in ("하", "삼")


def _attach_negator(unit: Unit, verb: Unit) -> None:
    """안 and 못 negate the very next predicate and no other."""
    if unit.tags[0] == "MAG" or unit.function == "AP":
        unit.retag(0, "MAG")
        unit.head, unit.function = verb.place, "AP"


def _demote_false_predicate(unit: Unit) -> bool:
    """Make a noun of what only looks like a predicate, and say whether it did."""
    stem, tags, word = unit.stem, unit.tags, unit.last_word
    if tags[stem] == "VCP" and stem and unit.last == stem + 1:
        if unit.ending in _AS_PARTICLES and (unit.ending != "란" or unit.function != "MOD"):  # 정의란, 영화라도
            unit.reshape((*tags[:stem], *("JX",) * (len(tags) - stem)))
        elif tags[0] == "NP" and unit.ending == "ㄴ가":  # 뭔가, 누군가
            unit.reshape((*("NNG",) * (stem + 2), *tags[stem + 2 :]))
    elif word.deprel in ("NP", "NP_OBJ", "NP_SBJ", "NP_CNJ") and unit.ending_tag in ("EC", "ETM", "EF"):
        alone = word is unit.word and not unit.case and unit.start == word.start
        if alone and len(word.form) <= 3:  # the parser sees a noun, and the analyser a verb: 다운 as 답 + 은
            unit.reshape(("NA",) * len(tags))
    return unit.stem == NO_STEM
