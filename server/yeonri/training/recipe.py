"""Recipes: the TOML files in `recipes/`. This module needs no training library."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from yeonri.errors import InputError

FOLDER = Path(__file__).parent / "recipes"
TABLES = ("featuriser", "network", "training", "export")
CHOICES = {
    "optimiser": ("adamw", "muon"),
    "morpheme_vectors": ("cbow", "random"),
    "tag_vectors": ("cbow", "random", "one-hot", "none"),
    "syllable_vectors": ("cbow", "random", "none"),
}
SHARES = ("dropout", "unspaced", "warm_up", "decay")
"""Settings whose names end like this lie between 0 and 1."""
MAY_BE_ZERO = (*SHARES[:3], "weight_decay", "_seconds", "_workers", "seed", "morpheme_width", "tag_width")


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A recipe's `[training]` table. Training ends at `sentences`, `epochs` or `minutes`, whichever comes first."""

    sentences: float = float("inf")
    epochs: float = float("inf")
    minutes: float = float("inf")
    batch_words: int = 1000
    optimiser: str = "adamw"
    learning_rate: float = 1e-3
    embedding_rate: float = 1.0
    """Times `learning_rate`."""
    encoder_learning_rate: float = 1.5e-5
    """That of a pretrained encoder."""
    weight_decay: float = 0.0
    warm_up: float = 0.02
    decay: float = 0.7
    """The shares of the run over which the rate rises from zero, and falls to it."""
    loss_weights: Mapping[str, float] = field(default_factory=dict)
    cpu_bfloat16: bool = False
    """Mixed precision, as on a GPU. A processor without bfloat16 instructions is far slower with it."""
    checkpoint_seconds: float = 300.0
    loader_workers: int = 0
    seed: int = 0
    only: str = ""
    """Train just the weights whose names start with this."""


@dataclass(frozen=True, kw_only=True)
class Export:
    """A recipe's `[export]` table."""

    int8: bool = False
    steps: list[float] = field(default_factory=list)
    paper_steps: list[float] = field(default_factory=list)
    """The step sizes to try on the first dev treebank, for the decoders `dual` and `dual-paper`."""


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    layers: list[str]
    """What it can learn: `trees`, `entities`, or neither if it pretrains an encoder."""
    featuriser: dict[str, Any]
    network: dict[str, Any]
    training: dict[str, Any]
    export: dict[str, Any]


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_recipe(name: str, *, variant: str = "", changes: Iterable[str] = ()) -> Recipe:
    """A recipe, then its tables under `variant` (`cuda` or `init`), then changes like `network.layers=2`."""
    if name not in recipe_names():
        raise InputError(f"unknown recipe {name!r}: choose from {', '.join(recipe_names())}")
    file = _merged({"training": asdict(Schedule()), "export": asdict(Export())}, _read(name))
    tables = _merged({table: file.get(table, {}) for table in TABLES}, file.get(variant, {}))
    for change in changes:
        try:
            _change(tables, change, fine_tuning=variant == "init")
        except ValueError as error:
            raise InputError(f"--set {change}: {error}") from None
    return Recipe(name, file["description"], file.get("layers", []), **tables)


def _read(name: str) -> dict[str, Any]:
    file = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    return _merged(_read(file["extends"]), file) if "extends" in file else file


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | {key: _merged(old.get(key, {}), own) if isinstance(own, dict) else own for key, own in new.items()}


def _change(tables: dict[str, Any], change: str, *, fine_tuning: bool) -> None:
    name, equals, text = change.partition("=")
    *parents, key = name.strip().split(".")
    if not equals or not parents:
        raise ValueError("write TABLE.KEY=VALUE, as in training.epochs=10")
    table = tables
    for part in (*parents, key):
        known = [own for own in table if own != "kind"] if isinstance(table, dict) else []
        if part not in known:
            raise ValueError(f"this recipe has no {part!r}" + f": choose from {', '.join(known)}" * bool(known))
        holder, table = table, table[part]
    if fine_tuning and parents[0] in ("featuriser", "network") and not key.endswith(("dropout", "unspaced", "joined")):
        raise ValueError("a fine-tuned model keeps the shape of its --init model")
    holder[key] = _value(text.strip(), like=table, name=key)
    if holder[key] == 0 and holder[key] is not False and len(parents) == 1 and not key.endswith(MAY_BE_ZERO):
        raise ValueError("the value must be above 0")


def _value(text: str, *, like: Any, name: str) -> Any:
    """TOML, of the same type as the recipe's own value. A string needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    if isinstance(like, dict):
        raise ValueError(f"this is a table: set one of its keys, {', '.join(like)}")
    if isinstance(like, str):
        value = value if isinstance(value, str) else text
        if value not in CHOICES.get(name, [value]):
            raise ValueError(f"choose from {', '.join(CHOICES[name])}")
    elif isinstance(like, bool):
        if not isinstance(value, bool):
            raise ValueError("the value must be true or false")
    elif isinstance(like, list):
        if not isinstance(value, list) or not all(map(_is_amount, value)):
            raise ValueError("the value must be a list of numbers, as in [0.1, 0.5]")
    elif not _is_amount(value) or (isinstance(like, int) and value % 1 != 0):
        raise ValueError(f"the value must be a {'whole ' * isinstance(like, int)}number that is not negative")
    elif name.endswith(SHARES) and value > 1:
        raise ValueError("the value must be between 0 and 1")
    return type(like)(value)


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 0
