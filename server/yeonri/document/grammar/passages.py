"""From a sentence to its units, in four passes.

For ③ 회사(갑)는 값을 안올리고 있다:

    marks        skips ③, and sets (갑) aside
    cut          회사 | 는 | 값을 | 안 | 올리고 | 있다
    joining      회사는 | 값을 | 안 | 올리고 있다
    arcs         the first three hang from the last
"""

from collections.abc import Sequence

from yeonri.document.grammar import marks
from yeonri.document.grammar.arcs import attach
from yeonri.document.grammar.joining import joined
from yeonri.document.grammar.shapes import shapes_of
from yeonri.document.grammar.units import Passage, Unit
from yeonri.document.results import Sentence, Word


def passages_of(sentence: Sentence, *, with_verbs: bool = False) -> list[Passage]:
    """The sentence without its asides, and then each aside, or only those `with_verbs`."""
    text, shift, words = sentence.text, sentence.start, sentence.words
    heading = marks.heading_end(text)
    given = tags = sentence._tags()
    asides = {}
    if heading or not marks.is_plain(text):
        asides = {shift + start: shift + end for start, end in marks.asides(text)}
        tags = marks.retagged(words, tags, [(shift, shift + heading), *asides.items()])
    passages = [Passage(text, shift, words, _units(words, tags), asides)]
    for start, end in asides.items():
        inner = marks.words_in(words, start, end)
        if not inner or (with_verbs and not _has_verb(inner, start, end)):
            continue
        tags = given[inner[0].id - 1 : inner[-1].id]
        opening = "(이하 " if text.startswith("(이하 ", start - shift) else "("  # "hereafter" is no part of a name
        outside = [(shift, start + len(opening)), (end, sentence.end)]
        passages.append(Passage(text, shift, words, _units(inner, marks.retagged(inner, tags, outside)), {}))
    return passages


def _has_verb(words: Sequence[Word], start: int, end: int) -> bool:
    return any(each.tag[0] == "E" and start <= each.start < end for word in words for each in word.morphemes)


def _units(words: Sequence[Word], tags: Sequence[marks.Tags]) -> list[Unit]:
    units = joined(cut(words, tags))
    attach(units, words)
    return units


def cut(words: Sequence[Word], tags: Sequence[marks.Tags]) -> list[Unit]:
    """A unit for each content word, also where a space is missing: 가격싸고 gives 가격 and 싸고."""
    return [Unit(word, shape) for word, shapes in zip(words, map(shapes_of, tags), strict=True) for shape in shapes]
