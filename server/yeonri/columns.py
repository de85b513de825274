"""Sentences on their way in (`Span`) and their results in bulk (`Columns`). Standard library only."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

from yeonri.layers import COLUMNS, LABEL_TABLES


class Span(NamedTuple):
    """One sentence to parse: a raw slice of a document."""

    text: str
    start: int = 0
    """Where `text` begins in its document."""
    words: Sequence[tuple[int, int]] | None = None
    """Ready-made words as (start, end) in `text`; None leaves them to the scheme."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @classmethod
    def from_words(cls, forms: Iterable[str], space_after: Iterable[bool]) -> Self:
        """The sentence that these words spell."""
        parts, words, position = [], [], 0
        for form, space in zip(forms, space_after, strict=True):
            words.append((position, position + len(form)))
            parts.append(form + " " * space)
            position += len(form) + space
        return cls("".join(parts)[: words[-1][1]] if words else "", 0, words)


@dataclass(frozen=True, slots=True)
class Strings:
    """A column of strings as one text, each followed by a line feed, which none of them holds."""

    text: str

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        return cls("\n".join(strings) + "\n" if strings else "")

    def tolist(self) -> list[str]:
        return self.text.split("\n")[:-1]


@dataclass(frozen=True, slots=True)
class Labels:
    """A column of strings from a small set: value i is names[numbers[i]]."""

    numbers: Any
    """An array."""
    names: Sequence[str]

    def tolist(self) -> list[str]:
        names = self.names
        return [names[number] for number in self.numbers.tolist()]


class Columns:
    """Results for a run of sentences, in the flat columns that `layers` declares.

    `arrays` holds them as they were made: NumPy arrays, `Strings` and `Labels` from the pipeline, and lists from a
    gateway. An attribute such as `columns.heads` is the same column as a list, made when first read. It is empty if
    its layer was not asked for, or the model lacks it.

    Offsets count from the start of the sentence. 비가 온다 and 춥다 have the `word_counts` [2, 1], the
    `word_starts` [0, 3, 0] and the `heads` [2, 0, 0].
    """

    def __init__(self, scheme: str, errors: Mapping[int, str] | None = None, **values: Any) -> None:
        """`values` are columns, and the label tables that they index."""
        self.scheme = scheme
        self.errors = errors or {}
        """Why a sentence, by its row, was refused. It has no words."""
        for name in LABEL_TABLES:
            setattr(self, name, values.pop(name, ()))
        self.arrays = values

    def __getattr__(self, name: str) -> Any:
        if name not in COLUMNS:
            raise AttributeError(name)
        values = self.arrays.get(name, ())
        listed = self.__dict__[name] = values.tolist() if hasattr(values, "tolist") else values
        return listed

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
        """Sentences `first` to `stop` alone, as lists."""
        words, entities, morphemes = self.extent(first, stop)
        parts = {"sentence": slice(first, stop), "word": words, "entity": entities, "morpheme": morphemes}
        return Columns(
            self.scheme,
            {row - first: error for row, error in self.errors.items() if first <= row < stop},
            **{name: getattr(self, name) for name in LABEL_TABLES},
            **{name: getattr(self, name)[parts[COLUMNS[name].unit]] for name in self.arrays},
        )

    def __getstate__(self) -> dict[str, Any]:
        """Lists, so that a pickle opens without NumPy."""
        return {name: getattr(self, name) for name in ("scheme", "errors", *LABEL_TABLES, *self.arrays)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Columns.__init__(self, **state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Columns) and self.__getstate__() == other.__getstate__()
