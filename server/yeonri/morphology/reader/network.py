"""A trained reader: its folder, and running it."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from yeonri.errors import ModelError
from yeonri.model.compiled import kernel
from yeonri.model.ragged import Array
from yeonri.model.runtime import open_session
from yeonri.morphology.reader.features import CHARACTER, PAIR, PLACE, TRIPLE, Rows, look_around

BUNDLED = Path(__file__).parents[2] / "models" / "reader"
FOLDER_VARIABLE = "YEONRI_READER"
GRAPH, ARRAYS = "reader.onnx", "reader.safetensors"
CUE_STEP = 1 / 16
"""What one unit of a cue's weight adds to the log odds of a missing space."""
BLOCK = 512
"""The activations of about this many rows stay in a core's own cache."""


class Tables(NamedTuple):
    """All of a reader but its layers."""

    alphabet: Array
    """The number of each code point."""
    readings: Array
    slots: Array
    """slots[number, slot] is a row of `readings`, or -1 where the character has none."""
    characters: Array
    places: Array
    pairs: Array
    triples: Array
    """Embeddings, as bytes."""
    cues: Array


class Reader:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        try:
            self.tables = Tables(**load_file(folder / ARRAYS))
            self._session = open_session(folder / GRAPH)
        except Exception as error:  # each library raises its own
            raise ModelError(f"{folder} is not a folder that `yeonri train reader` wrote: {error}") from None

    def scores(self, rows: Rows) -> Iterator[tuple[int, Array]]:
        """Whole sentences at a time: their first row, and the score of each slot on each of their rows."""
        offsets, first = rows.offsets, 0
        while offsets[first] < offsets[-1]:
            stop = len(offsets) - 1
            if offsets[stop] - offsets[first] > BLOCK:
                stop = int(offsets.searchsorted(offsets[first] + BLOCK))
            inputs = network_inputs(self.tables, rows, offsets[first : stop + 1])
            yield int(offsets[first]), self._session.run(["scores"], inputs)[0]
            first = stop


def network_inputs(tables: Tables, rows: Rows, offsets: Array) -> dict[str, Array]:
    lookups, neighbours = look_around(rows.numbers, rows.spaced, offsets, len(tables.pairs), len(tables.triples))
    vectors = _embedded(lookups, tables.characters, tables.places, tables.pairs, tables.triples)
    return {"vectors": vectors, "neighbours": neighbours}


@kernel
def _embedded(lookups: Array, characters: Array, places: Array, pairs: Array, triples: Array) -> Array:
    """Each row's embeddings side by side, copied eight bytes at a time."""
    tables = characters.view(np.int64), places.view(np.int64), pairs.view(np.int64), triples.view(np.int64)
    width = characters.shape[1] + places.shape[1] + pairs.shape[1] + triples.shape[1]
    vectors = np.empty((len(lookups), width), np.uint8)
    wide, column = vectors.view(np.int64), 0
    for kind in CHARACTER, PLACE, PAIR, TRIPLE:
        table = tables[kind]
        for part in range(table.shape[1]):
            for row in range(len(lookups)):  # the shortest loop lets the most cache misses overlap
                wide[row, column + part] = table[lookups[row, kind], part]
        column += table.shape[1]
    return vectors


_reader: Reader | None = None
_loading = threading.Lock()


def shared_reader() -> Reader:
    """The process's one reader, loaded when first needed: the bundled one, or that in $YEONRI_READER."""
    global _reader
    if _reader is None:
        with _loading:
            _reader = _reader or Reader(Path(os.environ.get(FOLDER_VARIABLE) or BUNDLED))
    return _reader


def _unlock() -> None:
    """The thread that held the lock does not exist in a forked child."""
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock)
