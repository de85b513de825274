"""Sentences on their way in (`Span`) and their results in bulk (`Columns`). Standard library only."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self


class Span(NamedTuple):
    """One sentence to parse: a raw slice of a document."""

    text: str
    start: int = 0
    """Where `text` begins in its document."""
    words: Sequence[tuple[int, int]] | None = None
    """Ready-made words as (start, end) in `text`; None leaves them to the scheme."""

    @classmethod
    def from_words(cls, forms: Iterable[str], space_after: Iterable[bool]) -> Self:
        """The sentence that these words spell."""
        pieces, words, position = [], [], 0
        for form, space in zip(forms, space_after, strict=True):
            words.append((position, position + len(form)))
            pieces.append(form + " " * space)
            position += len(form) + space
        return cls("".join(pieces)[: words[-1][1]] if words else "", 0, words)


@dataclass(frozen=True)
class Columns:
    """Results for a run of sentences, one flat list a field. Offsets count from the start of the sentence.

    The columns of a layer that was not asked for, or that the model lacks, are empty.
    """

    scheme: str
    relation_names: Sequence[str] = ()
    upos_names: Sequence[str] = ()
    entity_names: Sequence[str] = ()
    errors: Mapping[int, str] = field(default_factory=dict)
    """Why a sentence, by its row, was refused. It has no words."""

    # One value a sentence.
    word_counts: Sequence[int] = ()
    entity_counts: Sequence[int] = ()
    rounds: Sequence[int] = ()
    converged: Sequence[bool] = ()

    # One value a word.
    word_starts: Sequence[int] = ()
    word_ends: Sequence[int] = ()
    heads: Sequence[int] = ()
    relations: Sequence[int] = ()
    upos: Sequence[int] = ()
    confidences: Sequence[float] = ()
    agreed: Sequence[bool] = ()
    morpheme_counts: Sequence[int] = ()

    # One value an entity.
    entity_starts: Sequence[int] = ()
    entity_ends: Sequence[int] = ()
    entity_labels: Sequence[int] = ()

    # One value a morpheme.
    morpheme_forms: Sequence[str] = ()
    morpheme_tags: Sequence[str] = ()
    morpheme_starts: Sequence[int] = ()
    morpheme_ends: Sequence[int] = ()

    @cached_property
    def _offsets(self) -> tuple[list[int], ...]:
        counts = self.word_counts, self.entity_counts, self.morpheme_counts
        return tuple(list(accumulate(column, initial=0)) for column in counts)

    def extent(self, first: int, stop: int) -> tuple[slice, slice, slice]:
        """Where the words, entities and morphemes of sentences `first` to `stop` lie in their columns."""
        words, entities, morphemes = self._offsets
        return (
            slice(words[first], words[stop]),
            slice(entities[first], entities[stop]) if len(entities) > 1 else slice(0, 0),
            slice(morphemes[words[first]], morphemes[words[stop]]) if len(morphemes) > 1 else slice(0, 0),
        )

    def cut(self, first: int, stop: int) -> "Columns":
        """Sentences `first` to `stop` alone."""
        parts = zip(FIELDS, (slice(first, stop), *self.extent(first, stop)), strict=True)
        return Columns(
            self.scheme,
            self.relation_names,
            self.upos_names,
            self.entity_names,
            {row - first: error for row, error in self.errors.items() if first <= row < stop},
            **{name: getattr(self, name)[part] for names, part in parts for name in names},
        )


FIELDS = (
    ("word_counts", "entity_counts", "rounds", "converged"),
    ("word_starts", "word_ends", "heads", "relations", "upos", "confidences", "agreed", "morpheme_counts"),
    ("entity_starts", "entity_ends", "entity_labels"),
    ("morpheme_forms", "morpheme_tags", "morpheme_starts", "morpheme_ends"),
)
"""The columns with a value for each sentence, word, entity and morpheme."""
