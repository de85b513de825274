"""What a model says about itself: its labels, shapes and decoder settings."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from yeonri.errors import InputError, ModelError
from yeonri.model.checking import FieldError, typed

FORMAT_VERSION = 2
"""Version 2 adds `seals`."""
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
    valid_ud: bool = False
    """Whether its trees are mended to follow Universal Dependencies' guidelines."""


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


_DECODING_RANGES = {
    "beam": (1, 64),
    "rounds": (1, 1000),
    "graph_weight": (0, 100),
    "step": (0, 100),
    "paper_rounds": (1, 1000),
    "paper_step": (0, 100),
}
_UNSEALED = ("decoding", "content_hash", "seals", "format_version")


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
    seals: dict[str, str] = field(default_factory=dict)
    """A checksum of each field that training fixed, so that an edit is refused by name."""
    format_version: int = FORMAT_VERSION

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        for name, latest in (("format_version", FORMAT_VERSION), ("normaliser", NORMALISER_VERSION)):
            if (version := typed(typed(fields, dict[str, Any]).get(name), int, name)) > latest:
                raise ModelError(f"this model's {name} is {version}: upgrade Yeonri to open it")
        manifest: Self = typed(fields, cls)
        for name, problem in manifest._faults():
            raise FieldError(name, problem)
        return manifest

    def _faults(self) -> Iterator[tuple[str, str]]:
        """Values that the compiled decoders, which check nothing, must never see."""
        for name, (least, most) in _DECODING_RANGES.items():
            if not least <= getattr(self.decoding, name) <= most:
                yield f"decoding.{name}", f"must be at least {least} and at most {most}"
        if not self.schemes:
            yield "schemes", "is empty"
        for at, scheme in enumerate(self.schemes):
            if scheme.head_final and not scheme.projective:
                yield f"schemes[{at}].head_final", "can be true only in a scheme that is `projective`"
            if scheme.root_relation not in (None, *scheme.relations):
                yield f"schemes[{at}].root_relation", "is not one of its `relations`"
        for name in ("featuriser", "network"):
            typed(getattr(self, name).get("kind"), str, f"{name}.kind")
        for name, output in self.outputs.items():
            if output.rows not in ("arcs", *self.inputs):
                yield f"outputs.{name}.rows", "is not one of the `inputs`"

    def checksums(self) -> dict[str, str]:
        """What `seals` should hold."""
        values = {name: value for name, value in asdict(self).items() if name not in _UNSEALED}
        for at, scheme in enumerate(values.pop("schemes")):
            values |= {f"schemes[{at}].{name}": value for name, value in scheme.items()}
        return {name: f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}" for name, value in values.items()}

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"

    def scheme_index(self, name: str | None) -> int:
        """The place of a scheme in `schemes`. None is the first."""
        names = [scheme.name for scheme in self.schemes]
        if name is not None and name not in names:
            raise InputError(f"unknown scheme {name[:40]!r}: this model has {', '.join(names)}")
        return 0 if name is None else names.index(name)
