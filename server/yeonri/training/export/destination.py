"""Putting a finished folder in place: whole or not at all, and never over a user's other files."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from yeonri.errors import InputError
from yeonri.model import CARD, GRAPH, MANIFEST
from yeonri.model.replacing import move_into_place

CLASSES = "morpheme_classes.json"
"""Marks an encoder that `krongbert` wrote, as GRAPH marks a model."""


def _model_files(folder: Path) -> list[str]:
    """Those that a model's manifest names. An encoder, or a damaged model, has only the kinds of file to go by."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return list(json.loads((folder / MANIFEST).read_bytes())["files"])
    return [path.name for path in folder.iterdir() if path.suffix in (".json", ".onnx", ".safetensors")]


def check_destination(destination: Path, mark: str = GRAPH) -> None:
    """Refuse to replace anything but an empty folder or one of the kind being written."""
    if not destination.exists():
        return
    if destination.is_file() or (any(destination.iterdir()) and not (destination / mark).exists()):
        raise InputError(f"{destination} exists and is not a folder that this recipe wrote: choose another place")
    replaceable = {*_model_files(destination), MANIFEST, CARD, ".DS_Store"}
    for path in destination.iterdir():
        if path.is_dir() or path.name not in replaceable:
            raise InputError(f"replacing {destination} would delete {path}: move it, or choose another place")


@contextmanager
def replacing(destination: Path, mark: str = GRAPH) -> Iterator[Path]:
    """An empty folder to fill, with a model card among its files. It becomes `destination` if nothing goes wrong."""
    destination = destination.resolve()
    check_destination(destination, mark)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{destination.name}.", dir=destination.parent) as scratch:
        new = Path(scratch, "new")
        new.mkdir()
        yield new
        for path in new.iterdir():
            shutil.copymode(new / CARD, path)  # safetensors writes files that only their owner can read
        move_into_place(new, destination)
