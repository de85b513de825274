"""Laying ragged sentences out for a network. Tables stay packed; only attention and arcs see a padded grid."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from yeonri.encoders import output_offsets
from yeonri.model import Manifest
from yeonri.model.ragged import Array, Ragged, offsets_of
from yeonri.options import MAX_WORDS

Arrays = dict[str, Array]
WIDTHS = (8, 12, 16, 20, 24, 32, 40, 48, *range(64, MAX_WORDS + 17, 16))
"""The grids of the encoder on a CPU."""


def width_of(rows: ArrayLike, widths: Sequence[int] = WIDTHS) -> Array:
    """The narrowest grid for each sentence of this many words, the root included: 8 for 8, and 12 for 9."""
    grids = np.asarray(widths)
    return grids[grids.searchsorted(rows)]


def grid_of(word_offsets: Array, width: int, sentences: int | None = None) -> Arrays:
    """The inputs that map the `words` table onto a grid of sentences × `width`, and back.

    `grid` holds the row in each cell, `valid` whether the cell is in use, and `places` the cell of each row.
    For the `word_offsets` [0, 2, 5] and a width of 3, `grid` is [[0, 1, 1], [2, 3, 4]] and `places` [0, 1, 3, 4, 5].
    """
    count = len(word_offsets) - 1
    rows = np.zeros((sentences or count, width), np.int32)
    valid = np.zeros(rows.shape, np.bool_)
    cells = word_offsets[:-1, None] + np.arange(width)
    valid[:count] = cells < word_offsets[1:, None]
    rows[:count] = np.minimum(cells, word_offsets[1:, None] - 1)
    return {"grid": rows, "valid": valid, "places": valid.ravel().nonzero()[0].astype(np.int32)}


def padded(table: Array, rows: int) -> Array:
    """A table with zeros added to make `rows` rows."""
    result = np.zeros((rows, *table.shape[1:]), table.dtype)
    result[: len(table)] = table
    return result


def round_up(size: int, steps: int) -> int:
    """The least size above this one on a scale with `steps` marks, a power of two, to each doubling."""
    unit = max((1 << size.bit_length()) // (2 * steps), 8)
    return (size // unit + 1) * unit


def encode_in_groups(
    batches: Sequence[Ragged],
    manifest: Manifest,
    widths: Sequence[int],
    most_cells: int,
    run: Callable[[Ragged, int], Arrays],
) -> list[Ragged]:
    """Call `run(sentences, width)` on groups of like length, drawn from all batches, and give each batch its tables.

    A sentence's width depends on its own length alone, so that its scores cannot depend on its neighbours.
    `run` returns the output tables without padding.
    """
    runs = [list(_runs(batch, widths, most_cells)) for batch in batches]
    groups: dict[int, list[list[Ragged]]] = {}
    for width, part in (run_ for batch_runs in runs for run_ in batch_runs):
        filling = groups.setdefault(width, [[]])
        if filling[-1] and (sum(map(len, filling[-1])) + len(part)) * width > most_cells:
            filling.append([])
        filling[-1].append(part)

    results: dict[int, list[Arrays]] = {}
    for width, alike in groups.items():
        results[width] = [
            tables for parts in alike for tables in _divide(run(Ragged.join(parts), width), parts, manifest)
        ][::-1]
    return [
        Ragged(_join([results[width].pop() for width, _ in batch_runs], manifest), output_offsets(manifest, batch))
        for batch, batch_runs in zip(batches, runs, strict=True)
    ]


def _runs(batch: Ragged, widths: Sequence[int], most_cells: int) -> Iterator[tuple[int, Ragged]]:
    """Consecutive sentences of one width."""
    needed = width_of(batch.counts("words"), widths)
    if len(needed) == 1:
        yield int(needed[0]), batch
    elif len(needed):
        for first, stop in pairwise([0, *((needed[1:] != needed[:-1]).nonzero()[0] + 1).tolist(), len(needed)]):
            width = int(needed[first])
            most = max(most_cells // width, 1)
            for start in range(first, stop, most):
                yield width, batch.cut(start, min(start + most, stop))


def _divide(tables: Arrays, parts: Sequence[Ragged], manifest: Manifest) -> list[Arrays]:
    if len(parts) == 1:
        return [tables]
    offsets = [output_offsets(manifest, part) for part in parts]
    bounds = {name: offsets_of([part[name][-1] for part in offsets]) for name in tables}
    return [{name: tables[name][ends[at] : ends[at + 1]] for name, ends in bounds.items()} for at in range(len(parts))]


def _join(parts: Sequence[Arrays], manifest: Manifest) -> Arrays:
    if len(parts) == 1:
        return parts[0]
    return {
        name: np.concatenate([part[name] for part in parts]) if parts else np.empty((0, output.columns), output.dtype)
        for name, output in manifest.outputs.items()
    }
