"""Cut a word into content words, each with its particles or endings. The tags alone decide, so the answer is kept."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from yeonri.document.grammar.marks import Tags

PUNCTUATION = frozenset({"SF", "SP", "SS", "SE", "SO"})
NOUNS = frozenset({"NNG", "NNP", "NNB", "NP", "NR", "NF", "NA", "XPN", "XSN", "XR", "SL", "SH", "SN", "SW"})
VERBS = frozenset({"VV", "VA", "VX", "VCN"})
STEMS = VERBS | {"XSV", "XSA", "VCP"}
ADVERBS = frozenset({"MAG", "MAJ", "IC"})
NO_STEM = -1


class Shape(NamedTuple):
    """For 가격/NNG 싸/VA 고/EC there are two: morphemes 0 to 1 and 1 to 3."""

    first: int
    stop: int
    tags: Tags
    stem: int
    """Where its verb, adjective or copula lies in `tags`, or `NO_STEM`."""
    last: int
    """Where its last morpheme before the particles lies."""
    case: str
    """The tag of its case particle, JX if it has only others, or nothing."""
    ending_tag: str
    is_noun: bool
    acts: bool
    """Whether it is a verb, and not an adjective or a copula."""


@lru_cache(maxsize=16384)
def shapes_of(tags: Tags) -> tuple[Shape, ...]:
    kept = [place for place, tag in enumerate(tags) if tag not in PUNCTUATION]
    if not kept:
        return ()
    starts, ends = [kept[0]], []
    for before, place in pairwise(kept):
        if _begins_another(tags[before], tags[before + 1 : place], tags[place:]):
            ends.append(before + 1)
            starts.append(place)
    return tuple(shape(tags[first:stop], first) for first, stop in zip(starts, [*ends, kept[-1] + 1], strict=True))


@lru_cache(maxsize=16384)
def shape(tags: Tags, first: int = 0) -> Shape:
    """The shape of morphemes that are known to belong together."""
    last = len(tags) - 1
    while last and (tags[last][0] == "J" or tags[last] in PUNCTUATION):
        last -= 1
    particles = [tag for tag in tags[last + 1 :] if tag[0] == "J"]
    case = next((tag for tag in reversed(particles) if tag != "JX"), "JX" if particles else "")
    stem = next((place for place, tag in enumerate(tags) if tag in STEMS), NO_STEM)
    is_noun = stem == NO_STEM and tags[last] in NOUNS
    acts = stem != NO_STEM and tags[stem] in ("VV", "XSV", "VX")
    return Shape(first, first + len(tags), tags, stem, last, case, tags[last], is_noun, acts)


def _begins_another(before: str, marks: Tags, rest: Tags) -> bool:
    tag = rest[0]
    if tag[0] in "JE" or tag in ("VCP", "XSV", "XSA", "XSN"):
        return False
    if tag in VERBS:
        return before != "XPN"
    if tag in ADVERBS or before in ADVERBS or before[0] in "EV" or {"SF", "SE", "SP"}.intersection(marks):
        return True
    # A particle between two nouns is as often a syllable that was misread (이륜차 as 이류 + ㄴ + 차).
    if before[0] == "J" or (before == "NP" and tag != "NNB"):
        return not STEMS.isdisjoint(rest) or (before == "JKS" and tag in ("NP", "MM"))
    return "SS" in marks and ("XSV" in rest or "XSA" in rest)
