"""Kiwi's morphemes, over which entities are tagged too.

It makes `words`, `morphemes` and `syllables`: see `layout`.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from yeonri.model.ragged import Array, Ragged, offsets_of
from yeonri.text.featurisers import Featurised
from yeonri.text.featurisers.layout import FIRST_KNOWN, ROOT, UNKNOWN
from yeonri.text.tokenized import Analyse, Tokenized

LEXICON = "lexicon.json"
"""The known `morphemes` (as form/TAG), `tags` and `syllables`."""
LONGEST_SPELLING = 16


def with_roots(columns: Iterable[Array], offsets: Array, root: Iterable[int]) -> tuple[Array, Array]:
    """A table of these columns with the row `root` before each sentence's own, and its offsets."""
    table = np.insert(np.column_stack(list(columns)).astype(np.int32), offsets[:-1], list(root), axis=0)
    return table, offsets + np.arange(len(offsets))


class Lexicon:
    def __init__(self, folder: Path) -> None:
        lists = json.loads((folder / LEXICON).read_bytes())
        self._numbers = {name: {item: n for n, item in enumerate(items, FIRST_KNOWN)} for name, items in lists.items()}

    def numbers(self, name: str, items: Iterable[str]) -> Array:
        known = self._numbers[name]
        return np.array([known.get(item, UNKNOWN) for item in items], np.int32)


class MorphemeFeaturiser:
    def __init__(self, folder: Path, analyse: Analyse) -> None:
        self._lexicon, self._analyse = Lexicon(folder), analyse

    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised:
        found, numbers = self._analyse(tokenized), self._lexicon.numbers
        counts = found.word_counts(tokenized)
        bounds = offsets_of(counts)[tokenized.word_offsets]
        spellings = [form[:LONGEST_SPELLING] for form in found.forms.tolist()]
        lengths = np.array([len(spelling) for spelling in spellings], np.int64)
        fused = found.starts < np.maximum.accumulate(np.append(0, found.ends))[:-1]
        ones = np.ones_like(counts)
        columns = numbers("morphemes", found.tagged_forms()), numbers("tags", found.tags.tolist()), lengths, fused
        parts = {
            "words": with_roots((scheme * ones, ones, counts), tokenized.word_offsets, (scheme, 0, 1)),
            "morphemes": with_roots(columns, bounds, (ROOT, ROOT, 1, 0)),
            "syllables": with_roots([numbers("syllables", "".join(spellings))], offsets_of(lengths)[bounds], [ROOT]),
        }
        places, unit_offsets = with_roots((found.starts, found.ends), bounds, (0, 0))
        return Featurised(ragged_of(parts), unit_offsets, *places.T)


def ragged_of(parts: Mapping[str, tuple[Array, Array]]) -> Ragged:
    return Ragged({name: part[0] for name, part in parts.items()}, {name: part[1] for name, part in parts.items()})


def load(folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> MorphemeFeaturiser:
    return MorphemeFeaturiser(folder, analyse)
