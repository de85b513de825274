"""The model folder: a manifest, JSON vocabularies, safetensors weights and an ONNX graph. Nothing is unpickled."""

import hashlib
import json
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Self

from yeonri.errors import ModelError
from yeonri.model.manifest import FORMAT_VERSION, Manifest

BUNDLED = Path(__file__).parents[1] / "models" / "compact"
MANIFEST = "manifest.json"
NETWORK = "network.safetensors"
"""Every trained weight, for fine-tuning and the CUDA encoder."""
GRAPH = "encoder.onnx"
HEADS = "heads.safetensors"
"""The few weights that decoders use."""
CARD = "README.md"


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
        except (ValueError, OverflowError) as error:
            raise ModelError(f"{path / MANIFEST} is not a valid manifest: {error}") from None
        checksums = manifest.checksums()
        if changed := [name for name, checksum in manifest.seals.items() if checksums.get(name) != checksum]:
            raise ModelError(f"{path / MANIFEST}: {changed[0]} was changed after export. Only `decoding` may be edited")
        if _content_hash(path, manifest) != manifest.content_hash:
            raise ModelError(f"{path} is damaged or was changed after export: its content hash does not match")
        return cls(path, manifest)


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest of a finished folder, naming its files and their hash."""
    files = sorted(path.name for path in folder.iterdir() if path.name not in (MANIFEST, CARD))
    manifest = replace(manifest, files=files, format_version=FORMAT_VERSION)
    manifest = replace(manifest, content_hash=_content_hash(folder, manifest), seals=manifest.checksums())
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
