"""Recipes: the TOML files in `recipes/`. This module needs no training library."""

import tomllib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from yeonri.errors import InputError
from yeonri.training.settings import FINE_TUNABLE, TABLES, Export, Schedule, checked, types_of

FOLDER = Path(__file__).parent / "recipes"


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
    return old | {
        key: _merged(old.get(key, {}), value) if isinstance(value, dict) else value for key, value in new.items()
    }


def _change(tables: dict[str, Any], change: str, *, fine_tuning: bool) -> None:
    name, equals, text = change.partition("=")
    *parents, key = path = name.strip().split(".")
    if not equals or not parents:
        raise ValueError("write TABLE.KEY=VALUE, as in training.epochs=10")
    table = tables
    for part in path:
        known = [setting for setting in table if setting != "kind"] if isinstance(table, dict) else []
        if part not in known:
            raise ValueError(f"this recipe has no {part!r}" + f": choose from {', '.join(known)}" * bool(known))
        holder, table = table, table[part]
    if isinstance(table, dict):
        raise ValueError(f"this is a table: set one of its keys, {', '.join(table)}")
    title, setting, *entry = path
    if fine_tuning and setting not in types_of(FINE_TUNABLE[title]):
        raise ValueError("a fine-tuned model keeps the shape of its --init model")
    kind = types_of(TABLES[title])[setting]
    holder[key] = checked(_value(text.strip(), as_text=kind is str), get_args(kind)[-1] if entry else kind)


def _value(text: str, *, as_text: bool) -> Any:
    """TOML, in which a string needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
    return text if as_text and not isinstance(value, str) else value
