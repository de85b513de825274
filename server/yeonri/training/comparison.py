"""A corpus and a parse of it, lined up by their characters, and the places where they differ."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, repeat
from typing import NamedTuple

from yeonri.document import Sentence
from yeonri.formats.corpora import Example

Place = tuple[int, int]
"""A span counted in the corpus's characters other than white space, so that any two segmentations line up."""


class Node(NamedTuple):
    row: int
    """The gold sentence in which the word begins."""
    id: int
    form: str
    head: Place | None
    relation: str
    """Without its subtype."""
    upos: str | None
    agreed: bool | None = None


class Name(NamedTuple):
    row: int
    text: str
    label: str

    def __str__(self) -> str:
        return f"[{self.label} {self.text}]"


@dataclass
class Labelling:
    """The words and entities of a whole corpus, each in the order of the text."""

    words: dict[Place, Node] = field(default_factory=dict)
    entities: dict[Place, Name] = field(default_factory=dict)


class Mistake(NamedTuple):
    line: int
    """Where the gold sentence begins in its file."""
    sentence: str
    kind: str
    """`word` for one that was cut otherwise, `head`, `relation` under the right head, `upos` or `entity`."""
    word: int | None
    """Its id in the gold sentence."""
    text: str
    expected: str
    found: str


def line_up(examples: Sequence[Example], sentences: Iterable[Sentence]) -> tuple[Labelling, Labelling]:
    """The gold labels and the parser's. Of the parser's, a layer counts only where the gold sentence labels it."""
    gold, found = Labelling(), Labelling()
    starts = [0]
    for row, example in enumerate(examples):
        text, _, spans = example.span
        before = _before(text, starts[-1])
        starts.append(before[-1])
        for start, end, label in example.entities or ():
            gold.entities[before[start], before[end]] = Name(row, text[start:end], label)
        if spans and example.heads and example.relations:
            places = [None, *((before[start], before[end]) for start, end in spans)]
            words = zip(spans, example.heads, example.relations, example.upos or repeat(None), strict=False)
            for number, ((start, end), head, relation, upos) in enumerate(words, 1):
                node = Node(row, number, text[start:end], places[head], relation.partition(":")[0], upos)
                gold.words[before[start], before[end]] = node

    def row_of(place: Place) -> int:
        return min(bisect_right(starts, place[0]), len(examples)) - 1

    before = [0]
    for sentence in sentences:
        before, shift = _before(sentence.text, before[-1]), sentence.start
        for entity in sentence.entities:
            place = before[entity.start - shift], before[entity.end - shift]
            if examples[row := row_of(place)].entities is not None:
                found.entities[place] = Name(row, entity.text, entity.label)
        spans = [(before[word.start - shift], before[word.end - shift]) for word in sentence.words]
        for word, place in zip(sentence.words, spans, strict=True):
            if word.deprel and examples[row := row_of(place)].heads:
                above, relation = spans[word.head - 1] if word.head else None, word.deprel.partition(":")[0]
                found.words[place] = Node(row, word.id, word.form, above, relation, word.upos, word.agreed)
    return gold, found


def _before(text: str, shift: int) -> list[int]:
    return list(accumulate((not character.isspace() for character in text), initial=shift))


def mistakes(examples: Sequence[Example], sentences: Iterable[Sentence]) -> list[Mistake]:
    """Every gold word and entity that the parser got wrong, and every entity that it made up, sentence by sentence."""
    gold, found = line_up(examples, sentences)
    differences = [*(_wrong_words(gold, found) if found.words else ()), *_wrong_entities(gold, found)]
    differences.sort(key=lambda difference: difference[0])
    return [Mistake(examples[row].line, examples[row].name, *rest) for row, rest in differences]


Difference = tuple[int, tuple[str, int | None, str, str, str]]
"""The row of a gold sentence, and the fields of a `Mistake` from `kind` on."""


def _wrong_words(gold: Labelling, found: Labelling) -> Iterator[Difference]:
    def arc(node: Node, side: Labelling) -> str:
        if node.head is None:
            return f"{node.relation} as the root"
        return f"{node.relation} of {side.words[node.head].form if node.head in side.words else 'another sentence'}"

    places = list(found.words)
    for place, word in gold.words.items():
        guess = found.words.get(place)
        if guess is None:
            cut = " | ".join(found.words[other].form for other in _overlapping(places, place))
            yield word.row, ("word", word.id, word.form, word.form, cut)
            continue
        if guess.head != word.head:
            yield word.row, ("head", word.id, word.form, arc(word, gold), arc(guess, found))
        elif guess.relation != word.relation:
            yield word.row, ("relation", word.id, word.form, word.relation, guess.relation)
        if word.upos and guess.upos and guess.upos != word.upos:
            yield word.row, ("upos", word.id, word.form, word.upos, guess.upos)


def _wrong_entities(gold: Labelling, found: Labelling) -> Iterator[Difference]:
    wanted, given = sorted(gold.entities), sorted(found.entities)
    for place, name in gold.entities.items():
        if place not in found.entities or found.entities[place].label != name.label:
            guesses = " ".join(str(found.entities[other]) for other in _overlapping(given, place))
            yield name.row, ("entity", None, name.text, str(name), guesses)
    for place, name in found.entities.items():
        if not _overlapping(wanted, place):
            yield name.row, ("entity", None, name.text, "", str(name))


def _overlapping(places: list[Place], place: Place) -> list[Place]:
    """Of places that lie apart and in order."""
    start, end = place
    return places[bisect_right(places, start, key=lambda other: other[1]) : bisect_left(places, (end, 0))]
