"""Tables of several sentences without padding: what encoders read and write, and what training stores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def offsets_of(counts: ArrayLike) -> Array:
    """Where each run starts, and where the last one ends."""
    counts = np.asarray(counts)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


@dataclass(frozen=True, slots=True)
class Ragged:
    """Named tables. Sentence i owns rows offsets[name][i] to offsets[name][i + 1] of tables[name].

    Rows hold counts and never positions, so sentences can be cut apart, reordered and joined freely. If 비가 온다
    and 춥다 have 2 and 1 rows of `words`, its offsets are [0, 2, 3], and a table of their syllables has [0, 4, 6].
    """

    tables: Mapping[str, Array]
    offsets: Mapping[str, Array]

    def __len__(self) -> int:
        return len(next(iter(self.offsets.values()))) - 1

    def counts(self, name: str) -> Array:
        offsets = self.offsets[name]
        return offsets[1:] - offsets[:-1]

    def cut(self, first: int, stop: int) -> Self:
        """Sentences `first` to `stop`, as views."""
        if stop - first == len(self):
            return self
        return type(self)(
            {name: self.tables[name][offsets[first] : offsets[stop]] for name, offsets in self.offsets.items()},
            {name: offsets[first : stop + 1] - offsets[first] for name, offsets in self.offsets.items()},
        )

    def take(self, sentences: Array) -> Self:
        """The given sentences, in the given order."""
        tables, taken = {}, {}
        for name, offsets in self.offsets.items():
            starts = offsets[sentences]
            counts = offsets[sentences + 1] - starts
            taken[name] = new = offsets_of(counts)
            tables[name] = self.tables[name].take(np.repeat(starts - new[:-1], counts) + np.arange(new[-1]), axis=0)
        return type(self)(tables, taken)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        names = parts[0].tables
        return cls(
            {name: np.concatenate([part.tables[name] for part in parts]) for name in names},
            {name: offsets_of(np.concatenate([part.counts(name) for part in parts])) for name in names},
        )
