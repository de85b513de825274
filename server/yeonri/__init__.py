"""Korean dependency trees, entities and morphemes."""

from __future__ import annotations

import os
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from yeonri.document import Document, Entity, Morpheme, Phrase, Predicate, Sentence, Word
from yeonri.document.glossary import explain
from yeonri.errors import InputError, ModelError, YeonriError
from yeonri.options import AnalyserName, Decoder, Options, Spacing, Split

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from yeonri.formats.saved import SavedSentence
    from yeonri.parser import Parser

# Nothing leaves the machine. Libraries read these when they are first imported, and child processes inherit them.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # transformers would ask a service to convert a model

__version__ = "0.2.0"
__all__ = [
    "Document",
    "Entity",
    "InputError",
    "ModelError",
    "Morpheme",
    "Options",
    "Phrase",
    "Predicate",
    "Sentence",
    "Word",
    "YeonriError",
    "explain",
    "load",
    "read",
]


def load(
    model: str | PathLike[str] | None = None,
    *,
    scheme: str | None = None,
    decoder: Decoder = "dual",
    split: Split = "auto",
    spacing: Spacing = "repair",
    trees: bool = True,
    entities: bool = True,
    morphemes: bool = True,
    analyser: AnalyserName = "kiwi",
    threads: int | None = None,
    device: str = "cpu",
    user_dictionary: str | PathLike[str] | None = None,
) -> Parser:
    """Open a model folder (the bundled one by default). `parse` and `parse_many` can override any of the `Options`."""
    from yeonri.parser import Parser, Setup

    folder, dictionary = (None if path is None else Path(path).absolute() for path in (model, user_dictionary))
    options = Options(scheme, decoder, split, trees, entities, morphemes, spacing)
    return Parser(Setup(folder, analyser, dictionary, threads, device), options)


def read(
    path: str | PathLike[str], *, on_error: Callable[[InputError], object] | None = None
) -> Iterator[SavedSentence]:
    """The sentences of saved or corrected CoNLL-U, JSON Lines or Parquet: a file, or a folder of them."""
    from yeonri.formats import saved

    return saved.read(path, on_error=on_error)
