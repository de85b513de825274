"""Recipes: the TOML files in `recipes/`. This module needs no training library."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from yeonri.errors import InputError

FOLDER = Path(__file__).parent / "recipes"
TABLES = ("featuriser", "network", "training")


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    featuriser: dict[str, Any]
    network: dict[str, Any]
    training: dict[str, Any]


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_recipe(name: str, *, variant: str = "", changes: Iterable[str] = ()) -> Recipe:
    """A recipe, then its `[cuda.*]` or `[init.*]` tables if `variant` names them, then changes like `network.layers=2`."""
    if name not in recipe_names():
        raise InputError(f"unknown recipe {name!r}: choose from {', '.join(recipe_names())}")
    file = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    tables = {table: file[table] | file.get(variant, {}).get(table, {}) for table in TABLES}
    for change in changes:
        key, _, text = change.partition("=")
        table, _, setting = key.partition(".")
        tables[table][setting] = tomllib.loads(f"value = {text}")["value"]
    return Recipe(name, file["description"], **tables)
