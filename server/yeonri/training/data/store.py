"""Featurised sentences on disk, written as a stream and read through memory maps."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from yeonri.model.ragged import Ragged, offsets_of

INDEX = "tables.json"
"""Written last, so a store that has it is whole."""


def write_store(folder: Path, batches: Iterable[Ragged]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    columns: dict[str, int] = {}
    for batch in batches:
        for name, table in batch.tables.items():
            for suffix, values in (("rows", table), ("counts", batch.counts(name))):
                with (folder / f"{name}.{suffix}").open("ab" if name in columns else "wb") as file:
                    values.astype(np.int32).tofile(file)
            columns[name] = table.shape[1]
    (folder / f"{INDEX}.part").write_text(json.dumps(columns))
    (folder / f"{INDEX}.part").replace(folder / INDEX)


def open_store(folder: Path) -> Ragged:
    columns = json.loads((folder / INDEX).read_bytes())
    return Ragged(
        {
            name: np.asarray(np.memmap(folder / f"{name}.rows", np.int32, "r")).reshape(-1, n)
            for name, n in columns.items()
        },
        {name: offsets_of(np.fromfile(folder / f"{name}.counts", np.int32)) for name in columns},
    )
