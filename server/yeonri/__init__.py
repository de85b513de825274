"""Korean dependency trees, entities and morphemes."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from yeonri.document import Document, Entity, Morpheme, Phrase, Predicate, Sentence, Word
from yeonri.errors import InputError, ModelError, YeonriError
from yeonri.glossary import explain
from yeonri.options import Decoder, Options, Split

if TYPE_CHECKING:
    from yeonri.parser import Parser

__version__ = "0.1.0"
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
]


def load(
    model: str | PathLike[str] | None = None,
    *,
    scheme: str | None = None,
    decoder: Decoder = "dual",
    split: Split = "auto",
    trees: bool = True,
    entities: bool = True,
    morphemes: bool = True,
    threads: int | None = None,
    device: str = "cpu",
    user_dictionary: str | PathLike[str] | None = None,
) -> Parser:
    """Open a model folder (the bundled one by default). `parse` and `parse_many` can override any of the `Options`."""
    from yeonri.parser import Parser
    from yeonri.pipeline import Pipeline

    options = Options(scheme, decoder, split, trees, entities, morphemes)
    return Parser(Pipeline.open(model, user_dictionary=user_dictionary), options, threads=threads, device=device)
