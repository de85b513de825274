"""A batch of sentences as characters, words and morphemes: what featurisers and analysers read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yeonri.columns import Labels, Strings
from yeonri.model.ragged import Array

SPACE = ord(" ")


@dataclass(frozen=True, slots=True)
class Tokenized:
    """Sentences laid end to end. A "character" here is an index into `codes`.

    비가 온다 and 춥다 have the `char_offsets` [0, 5, 7], the `word_starts` [0, 3, 5] and the `word_offsets` [0, 2, 3].
    """

    texts: list[str]
    """Each sentence, normalised."""
    codes: Array
    """The code points of all `texts`."""
    char_offsets: Array
    """Sentence i is characters char_offsets[i] to char_offsets[i + 1]."""
    raw_starts: Array
    raw_ends: Array
    """For each character, its span in the raw sentence. That of a space which was put in is empty."""
    piece_starts: Array
    """For each character, whether a word begins there when punctuation is split off."""
    word_offsets: Array
    """Sentence i is words word_offsets[i] to word_offsets[i + 1]."""
    word_starts: Array
    word_ends: Array
    """For each word, its characters."""

    def raw(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Where these runs of characters start and end in their raw sentences."""
        return self.raw_starts[starts], self.raw_ends[ends - 1]


class Morphemes(NamedTuple):
    """A batch's morphemes, in order. Each lies in one word, and together they cover every character but the spaces.

    Neighbours may share a character: 온다 is 오/VV over characters 0 to 1, and ㄴ다/EF over 0 to 2.
    """

    forms: Strings
    tags: Labels
    starts: Array
    ends: Array
    """Characters of `Tokenized`."""

    def word_counts(self, tokenized: Tokenized) -> Array:
        """How many each word has."""
        return np.diff(self.starts.searchsorted(tokenized.word_starts), append=len(self.starts))

    def tagged_forms(self) -> list[str]:
        return [f"{form}/{tag}" for form, tag in zip(self.forms.tolist(), self.tags.tolist(), strict=True)]


Analyse = Callable[[Tokenized], Morphemes]
