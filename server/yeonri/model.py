"""The model folder: a manifest, JSON vocabularies, safetensors weights and an ONNX graph. Nothing is unpickled."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from yeonri.errors import InputError, ModelError

FORMAT_VERSION = 1
NORMALISER_VERSION = 1
"""Raised whenever `text.normalise` changes what it does to any text."""
BUNDLED = Path(__file__).parent / "models" / "compact"
MANIFEST = "manifest.json"
NETWORK = "network.safetensors"
"""Every trained weight, for fine-tuning and the CUDA encoder."""
GRAPH = "encoder.onnx"
HEADS = "heads.safetensors"
"""The few weights that decoders use."""
CARD = "README.md"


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


@dataclass(frozen=True)
class Model:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: str | PathLike[str] | None = None) -> Self:
        """Read a folder's manifest and check its files against it. None is the bundled model."""
        path = BUNDLED if folder is None else Path(folder)
        try:
            manifest = Manifest.from_json((path / MANIFEST).read_text(encoding="utf-8-sig"))
        except (FileNotFoundError, NotADirectoryError):
            raise ModelError(f"{path} is not a model folder: it has no {MANIFEST}") from None
        except OSError as error:
            raise ModelError(f"cannot read {path / MANIFEST}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path / MANIFEST} is not a valid manifest: {error!r}") from error
        if _content_hash(path, manifest) != manifest.content_hash:
            raise ModelError(f"{path} is damaged or was changed after export: its content hash does not match")
        return cls(path, manifest)


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest of a finished folder, naming its files and their hash."""
    files = sorted(path.name for path in folder.iterdir() if path.name not in (MANIFEST, CARD))
    manifest = replace(manifest, files=files)
    manifest = replace(manifest, content_hash=_content_hash(folder, manifest))
    (folder / MANIFEST).write_text(manifest.to_json(), encoding="utf-8")


def _content_hash(folder: Path, manifest: Manifest) -> str:
    """A digest of the weights, vocabularies and labels. The card and the decoders' settings may change freely."""
    labels = [[scheme.name, scheme.relations, scheme.upos] for scheme in manifest.schemes], manifest.entity_labels
    digest = hashlib.sha256(json.dumps(labels).encode())
    for name in manifest.files:
        try:
            with (folder / name).open("rb") as file:
                digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise ModelError(f"{folder} is incomplete: cannot read {name}: {error.strerror}") from None
    return digest.hexdigest()
