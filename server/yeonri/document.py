"""The results that users hold. Offsets are code points in the input exactly as given. Standard library only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Any, NamedTuple

from yeonri.columns import Columns, Span


class Morpheme(NamedTuple):
    form: str
    tag: str
    start: int
    end: int


class Entity(NamedTuple):
    text: str
    start: int
    end: int
    label: str


class Word(NamedTuple):
    id: int
    """The word's place in its sentence, counted from 1."""
    form: str
    start: int
    end: int
    head: int | None
    """The `id` of its head, 0 for the root, or None without trees."""
    deprel: str | None
    upos: str | None
    confidence: float | None
    """The graph parser's probability of this head."""
    agreed: bool | None
    """Whether the two parsers chose the same head before they were reconciled."""
    morphemes: tuple[Morpheme, ...]


class Sentence:
    """One parsed sentence. Its words and entities are built when first read."""

    __slots__ = ("_columns", "_row", "_words", "start", "text")

    def __init__(self, text: str, start: int, columns: Columns, row: int) -> None:
        self.text = text
        self.start = start
        self._columns = columns
        self._row = row
        self._words: tuple[Word, ...] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def scheme(self) -> str:
        return self._columns.scheme

    @property
    def error(self) -> str | None:
        """Why the sentence was refused, in which case it has no words."""
        return self._columns.errors.get(self._row)

    @property
    def rounds(self) -> int:
        """Rounds of dual decomposition; 0 under the other decoders."""
        return self._columns.rounds[self._row] if self._columns.rounds else 0

    @property
    def converged(self) -> bool:
        """Whether the two parsers ended on the same tree."""
        return bool(self._columns.converged and self._columns.converged[self._row])

    @property
    def words(self) -> tuple[Word, ...]:
        if self._words is None:
            self._words = self._build_words()
        return self._words

    @property
    def entities(self) -> tuple[Entity, ...]:
        columns, shift = self._columns, self.start
        _, part, _ = columns.extent(self._row, self._row + 1)
        spans = zip(columns.entity_starts[part], columns.entity_ends[part], columns.entity_labels[part], strict=True)
        return tuple(Entity(self.text[a:b], shift + a, shift + b, columns.entity_names[label]) for a, b, label in spans)

    def _build_words(self) -> tuple[Word, ...]:
        columns, shift, text = self._columns, self.start, self.text
        part, _, inner = columns.extent(self._row, self._row + 1)
        starts, ends, absent = columns.word_starts[part], columns.word_ends[part], repeat(None)
        morphemes = map(
            Morpheme,
            columns.morpheme_forms[inner],
            columns.morpheme_tags[inner],
            [shift + start for start in columns.morpheme_starts[inner]],
            [shift + end for end in columns.morpheme_ends[inner]],
        )
        fields = zip(
            range(1, len(starts) + 1),
            [text[start:end] for start, end in zip(starts, ends, strict=True)],
            [shift + start for start in starts],
            [shift + end for end in ends],
            columns.heads[part] or absent,
            [columns.relation_names[relation] for relation in columns.relations[part]] or absent,
            [columns.upos_names[tag] for tag in columns.upos[part]] or absent,
            columns.confidences[part] or absent,
            columns.agreed[part] or absent,
            [tuple(islice(morphemes, count)) for count in columns.morpheme_counts[part]] or repeat(()),
            strict=False,
        )
        return tuple(map(Word._make, fields))

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return self._columns.word_counts[self._row]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash((self.text, self.start))

    def _content(self) -> tuple[object, ...]:
        return self.text, self.start, self.scheme, self.error, self.words, self.entities

    def __reduce__(self) -> tuple[Any, ...]:
        return Sentence, (self.text, self.start, self._columns.cut(self._row, self._row + 1), 0)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r}, start={self.start})"


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]

    @property
    def entities(self) -> tuple[Entity, ...]:
        return tuple(entity for sentence in self.sentences for entity in sentence.entities)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, index: int) -> Sentence:
        return self.sentences[index]


def sentences_of(spans: Sequence[Span], columns: Columns) -> list[Sentence]:
    """Pair each span with its row of results."""
    return [Sentence(span.text, span.start, columns, row) for row, span in enumerate(spans)]
