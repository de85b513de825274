"""What each shard was made from, so that a repeated command knows which it may keep."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import yeonri
from yeonri.cli.parse.files import STAMPS, InputFile
from yeonri.cli.parse.output import blamed_on
from yeonri.cli.parse.settings import Settings, Target
from yeonri.model import MANIFEST, Model


class Fingerprint(NamedTuple):
    size: int
    modified: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Fingerprint":
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, _digest(path))

    def matches(self, path: Path) -> bool:
        """Only a file that was touched or copied is read again."""
        try:
            status = path.stat()
            return status.st_size == self.size and (status.st_mtime_ns == self.modified or _digest(path) == self.sha256)
        except OSError:
            return False


class Shard(NamedTuple):
    source: InputFile
    target: Target
    stamp: Path
    recipe: dict[str, Any]
    """Everything but the input on which its content depends."""

    @property
    def path(self) -> Path:
        assert self.target.path
        return self.target.path


class Stamp(NamedTuple):
    recipe: dict[str, Any]
    source: str
    given: Fingerprint
    made: Fingerprint
    problems: int

    @classmethod
    def read(cls, path: Path) -> "Stamp | None":
        try:
            stamp = cls(**json.loads(path.read_bytes()))
            return stamp._replace(given=Fingerprint(*stamp.given), made=Fingerprint(*stamp.made))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, path: Path) -> None:
        with blamed_on(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(self._asdict()), encoding="utf-8")

    def objection(self, shard: Shard) -> str | None:
        """Why the shard that bears this stamp cannot be kept."""
        if changed := [name for name, value in shard.recipe.items() if self.recipe.get(name) != value]:
            return f"made with other settings ({', '.join(changed)})"
        if not self.given.matches(Path(shard.source.path)):
            return "made from other input"
        return None if self.made.matches(shard.path) else "changed after it was written"


def stamp_path(folder: Path, inner: str) -> Path:
    """Its suffix keeps it out of a search for `**/*.json`."""
    return folder / STAMPS / f"{inner}.stamp"


def recipe_of(settings: Settings) -> dict[str, Any]:
    """What all the shards of a run share."""
    recipe = {
        "version": yeonri.__version__,
        **asdict(settings.options),
        "text-field": settings.text_field,
        "encoding": settings.encoding,
        "server": settings.server,
    }
    if settings.server:
        from yeonri_client import Client

        with Client(settings.server, **settings.connection) as client:
            served = client.describe()
        return recipe | {
            "model": served.content_hash,
            "analyser": served.analyser,
            "user-dictionary": served.dictionary_hash,
        }
    return recipe | {
        "model": _digest(Model.open(settings.model).folder / MANIFEST),  # it holds the hash of the other files
        "analyser": settings.analyser,
        "user-dictionary": settings.user_dictionary and _digest(settings.user_dictionary),
    }


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
