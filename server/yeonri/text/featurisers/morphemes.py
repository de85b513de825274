"""Kiwi's morphemes, over which entities are tagged too.

| Table | Columns |
| --- | --- |
| `words` | scheme, is a word, its rows in `morphemes` |
| `morphemes` | morpheme, tag, its rows in `syllables`, whether it shares a character with an earlier one |
| `syllables` | syllable |
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from yeonri.ragged import Array, Ragged, offsets_of
from yeonri.text.featurisers import Featurised
from yeonri.text.featurisers.layout import FIRST_KNOWN, ROOT, UNKNOWN
from yeonri.text.morphemes import Analyser
from yeonri.text.words import Tokenized

LEXICON = "lexicon.json"
"""The known `morphemes` (as form/TAG), `tags` and `syllables`."""
LONGEST_SPELLING = 16


class Morphemes(NamedTuple):
    """A batch's morphemes, with their characters in `Tokenized`."""

    counts: Array
    """For each word."""
    forms: list[str]
    tags: list[str]
    starts: Array
    ends: Array

    def tagged_forms(self) -> list[str]:
        return [f"{form}/{tag}" for form, tag in zip(self.forms, self.tags, strict=True)]


@cache
def plain_analyser() -> Analyser:
    """The Kiwi that models are trained with."""
    return Analyser()


def plain(analyser: Analyser) -> Analyser:
    """A model reads morphemes as it did in training, even beside a user's dictionary or with morphemes turned off."""
    return analyser if analyser.enabled and analyser.dictionary is None else plain_analyser()


def analyse(tokenized: Tokenized, analyser: Analyser) -> Morphemes:
    characters = np.arange(len(tokenized.codes))
    found = analyser.columns(replace(tokenized, raw_starts=characters, raw_ends=characters + 1))
    counts, starts, ends = (np.array(found[f"morpheme_{name}"], np.int64) for name in ("counts", "starts", "ends"))
    return Morphemes(counts, found["morpheme_forms"], found["morpheme_tags"], starts, ends)


def with_roots(columns: Iterable[Array], offsets: Array, root: Iterable[int]) -> tuple[Array, Array]:
    """A table of these columns with the row `root` before each sentence's own, and its offsets."""
    table = np.insert(np.column_stack(list(columns)).astype(np.int32), offsets[:-1], list(root), axis=0)
    return table, offsets + np.arange(len(offsets))


class Lexicon:
    def __init__(self, folder: Path) -> None:
        lists = json.loads((folder / LEXICON).read_bytes())
        self._numbers = {name: {item: n for n, item in enumerate(own, FIRST_KNOWN)} for name, own in lists.items()}

    def numbers(self, name: str, items: Iterable[str]) -> Array:
        known = self._numbers[name]
        return np.array([known.get(item, UNKNOWN) for item in items], np.int32)


class MorphemeFeaturiser:
    def __init__(self, folder: Path, analyser: Analyser) -> None:
        self._lexicon, self._analyser = Lexicon(folder), plain(analyser)

    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised:
        found, numbers = analyse(tokenized, self._analyser), self._lexicon.numbers
        bounds = offsets_of(found.counts)[tokenized.word_offsets]
        spellings = [form[:LONGEST_SPELLING] for form in found.forms]
        lengths = np.array([len(spelling) for spelling in spellings], np.int64)
        fused = found.starts < np.maximum.accumulate(np.append(0, found.ends))[:-1]
        ones = np.ones_like(found.counts)
        columns = numbers("morphemes", found.tagged_forms()), numbers("tags", found.tags), lengths, fused
        parts = {
            "words": with_roots((scheme * ones, ones, found.counts), tokenized.word_offsets, (scheme, 0, 1)),
            "morphemes": with_roots(columns, bounds, (ROOT, ROOT, 1, 0)),
            "syllables": with_roots([numbers("syllables", "".join(spellings))], offsets_of(lengths)[bounds], [ROOT]),
        }
        places, unit_offsets = with_roots((found.starts, found.ends), bounds, (0, 0))
        return Featurised(ragged_of(parts), unit_offsets, places[:, 0], places[:, 1])


def ragged_of(parts: Mapping[str, tuple[Array, Array]]) -> Ragged:
    return Ragged({name: part[0] for name, part in parts.items()}, {name: part[1] for name, part in parts.items()})


def load(folder: Path, settings: Mapping[str, Any], analyser: Analyser) -> MorphemeFeaturiser:
    return MorphemeFeaturiser(folder, analyser)
