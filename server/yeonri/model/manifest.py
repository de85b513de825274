"""What a model says about itself: its labels, shapes and decoder settings."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from yeonri.errors import InputError, ModelError

FORMAT_VERSION = 1
NORMALISER_VERSION = 1
"""Raised whenever `text.normalise` changes what it does to any text."""


@dataclass(frozen=True)
class Scheme:
    """A way of cutting words and drawing trees."""

    name: str
    relations: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    split_punctuation: bool = False
    head_final: bool = False
    projective: bool = False
    root_relation: str | None = None
    """The relation that the root, and only the root, has."""


@dataclass(frozen=True)
class Output:
    """A table that the encoder returns."""

    dtype: str
    columns: int
    rows: str
    """The input table whose rows it follows, or `arcs` for words × words."""


@dataclass(frozen=True)
class Decoding:
    """The decoders' settings, chosen on dev data."""

    beam: int = 4
    rounds: int = 20
    graph_weight: float = 2.0
    step: float = 0.5
    paper_rounds: int = 50
    paper_step: float = 0.007

    def __post_init__(self) -> None:
        if not all(isinstance(count, int) and count >= 1 for count in (self.beam, self.rounds, self.paper_rounds)):
            raise ValueError("the beam and the rounds must be whole numbers of at least 1")


@dataclass(frozen=True)
class Manifest:
    recipe: str
    normaliser: int
    featuriser: dict[str, Any]
    network: dict[str, Any]
    """These two hold a `kind` and its settings."""
    schemes: list[Scheme]
    entity_labels: list[str]
    inputs: dict[str, int]
    """The columns of each int32 table that the encoder reads."""
    outputs: dict[str, Output] = field(default_factory=dict)
    decoding: Decoding = field(default_factory=Decoding)
    files: list[str] = field(default_factory=list)
    """The weights and vocabularies, which the content hash covers."""
    content_hash: str = ""
    format_version: int = FORMAT_VERSION

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise ModelError(f"this model has format version {fields['format_version']}: upgrade Yeonri to open it")
        if fields["normaliser"] > NORMALISER_VERSION:
            raise ModelError(f"this model needs normaliser version {fields['normaliser']}: upgrade Yeonri to open it")
        fields["schemes"] = [Scheme(**scheme) for scheme in fields["schemes"]]
        fields["outputs"] = {name: Output(**output) for name, output in fields["outputs"].items()}
        fields["decoding"] = Decoding(**fields["decoding"])
        return cls(**fields)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"

    def scheme_index(self, name: str | None) -> int:
        """The place of a scheme in `schemes`. None is the first."""
        names = [scheme.name for scheme in self.schemes]
        if name is not None and name not in names:
            raise InputError(f"unknown scheme {name[:40]!r}: this model has {', '.join(names)}")
        return 0 if name is None else names.index(name)
