"""Putting a finished folder in place: whole or not at all, and never over a user's other files."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yeonri.errors import InputError
from yeonri.model import CARD, GRAPH

CLASSES = "morpheme_classes.json"
"""Marks an encoder that `krongbert` wrote, as GRAPH marks a model."""


def check_destination(destination: Path, mark: str = GRAPH) -> None:
    """Refuse to replace anything but an empty folder or one of the kind being written."""
    if not destination.exists():
        return
    if destination.is_file() or (any(destination.iterdir()) and not (destination / mark).exists()):
        raise InputError(f"{destination} exists and is not a folder that this recipe wrote: choose another place")
    for path in destination.iterdir():
        ours = path.suffix in (".json", ".onnx", ".safetensors") or path.name in (CARD, ".DS_Store")
        if path.is_dir() or not ours:
            raise InputError(f"replacing {destination} would delete {path}: move it, or choose another place")


@contextmanager
def replacing(destination: Path, mark: str = GRAPH) -> Iterator[Path]:
    """An empty folder to fill, with a model card among its files. It becomes `destination` if nothing goes wrong."""
    destination = destination.resolve()
    check_destination(destination, mark)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{destination.name}.", dir=destination.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        yield new
        for path in new.iterdir():
            shutil.copymode(new / CARD, path)  # safetensors writes files that only their owner can read
        try:
            if destination.exists():
                destination.rename(old)
            new.rename(destination)
        finally:
            if old.exists() and not destination.exists():
                old.rename(destination)
