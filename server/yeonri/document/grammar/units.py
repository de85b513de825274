"""One view of a sentence for both schemes: content words, each with its function words, and every head on the right."""

from collections.abc import Sequence
from typing import NamedTuple

from yeonri.document.grammar.shapes import NO_STEM, Shape, shape
from yeonri.document.results import Word

NO_HEAD = -1
QUOTING = frozenset(
    kind + link
    for kind in ("다", "ㄴ다", "는다", "라", "으라", "냐", "느냐", "으냐", "자")
    for link in ("고", "는", "며", "면서", "길래", "던")
) | {"단", "ㄴ단", "는단"}


class Unit:
    """A content word with its particles, endings and auxiliaries: 집에서는, or 읽을 수 없었다."""

    __slots__ = (
        *("acts", "case", "children", "end", "ending", "ending_tag", "form", "function", "head", "is_noun", "last"),
        *("last_word", "morphemes", "place", "start", "stem", "tags", "word"),
    )
    function: str
    """Its relation, as `SBJ` for both `NP_SBJ` and `nsubj:pass`. `arcs` sets this and the next two."""
    place: int
    head: int
    """Places in its passage's `units`."""

    def __init__(self, word: Word, cut: Shape) -> None:
        self.word = self.last_word = word
        """`word` holds its content. `last_word` holds its end, and so its arc."""
        first, stop, self.tags, self.stem, self.last, self.case, self.ending_tag, self.is_noun, acts = cut
        morphemes = self.morphemes = word.morphemes[first:stop]
        self.form, self.start, self.end = morphemes[0].form, morphemes[0].start, morphemes[-1].end
        self.ending = morphemes[self.last].form
        """The last morpheme before the particles: 집, or 다."""
        self.acts = acts and self.form != "있"
        self.children: Sequence[Unit] = ()

    def absorb(self, other: "Unit") -> None:
        """Take in the particle or auxiliary that follows."""
        self.morphemes += other.morphemes
        self.last_word, self.end = other.last_word, other.end
        self.reshape(self.tags + other.tags)

    def retag(self, place: int, tag: str) -> None:
        """Overrule the analyser."""
        self.reshape((*self.tags[:place], tag, *self.tags[place + 1 :]))

    def reshape(self, tags: tuple[str, ...]) -> None:
        _, _, self.tags, self.stem, self.last, self.case, self.ending_tag, self.is_noun, acts = shape(tags)
        self.ending, self.acts = self.morphemes[self.last].form, acts and self.form != "있"

    @property
    def particle(self) -> str:
        """All its particles: 에서는."""
        tags, first = self.tags, self.last + 1
        if first + 1 >= len(tags):
            return self.morphemes[first].form if self.case else ""
        return "".join([self.morphemes[place].form for place in range(first, len(tags)) if tags[place][0] == "J"])

    @property
    def is_copula(self) -> bool:
        """Whether it is a noun with 이다, and not an adjective such as 현실적이다."""
        stem = self.stem
        if stem < 1 or self.tags[stem] != "VCP":
            return False
        return self.tags[stem - 1] != "XSN" or self.morphemes[stem - 1].form != "적"

    @property
    def is_quoted(self) -> bool:
        """Whether it ends reported speech or thought: 간다고, 간다는, "간다"라고."""
        if self.case == "JKQ":
            return True
        if self.stem == NO_STEM:
            return False
        if self.ending in QUOTING:
            return self.ending_tag != "EF"
        if self.ending not in ("고", "는", "며", "면서"):
            return False
        before = self.last - 1  # "간다"고, where 고 is an ending of its own
        while before > 0 and self.tags[before][0] == "S":
            before -= 1
        return before > self.stem and self.tags[before] in ("EF", "EC")


class Passage(NamedTuple):
    """A sentence without its asides, or one aside."""

    text: str
    """The whole sentence."""
    shift: int
    """Where the sentence begins in its document, from which all offsets count."""
    words: tuple[Word, ...]
    units: list[Unit]
    asides: dict[int, int]
    """Where each aside ends, by its start."""

    def after(self, unit: Unit) -> str:
        """The spaces and marks between a unit and the next, without an aside that it bears."""
        following = unit.place + 1
        stop = self.units[following].start - self.shift if following < len(self.units) else None
        return self.text[self.asides.get(unit.end, unit.end) - self.shift : stop]
