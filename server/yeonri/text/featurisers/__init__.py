"""Featurisers turn words into the tables that a network reads. Each kind is the module of that name.

Every kind makes a `words` table with one row for the root and then one for each word. Its first column is the
scheme, and its second is 1 for a word and 0 for the root. A row of zeros in any table must be harmless: it is padding.
"""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from yeonri.errors import ModelError
from yeonri.model.ragged import Array, Ragged
from yeonri.text.tokenized import Analyse, Tokenized

KINDS = ("jamo", "morphemes", "characters")


@dataclass(frozen=True, slots=True)
class Featurised:
    features: Ragged
    unit_offsets: Array
    """Entities are tagged over the rows of one table, the units. Each sentence's first unit is its root."""
    unit_starts: Array
    unit_ends: Array
    """For each unit, its characters in `Tokenized`. A root has none."""


class Featuriser(Protocol):
    def featurise(self, tokenized: Tokenized, scheme: int) -> Featurised: ...


def open_featuriser(folder: Path, settings: Mapping[str, Any], analyse: Analyse) -> Featuriser:
    """The featuriser that a manifest describes, from its files in `folder`."""
    if settings["kind"] not in KINDS:
        raise ModelError(f"unknown featuriser {settings['kind']!r}: upgrade Yeonri to open this model")
    featuriser: Featuriser = importlib.import_module(f"{__name__}.{settings['kind']}").load(folder, settings, analyse)
    return featuriser
