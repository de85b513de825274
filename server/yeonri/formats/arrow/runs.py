"""Runs of consecutive items, such as each sentence's words, as NumPy indices and Arrow lists."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from yeonri.model.ragged import Array


def offsets_of(counts: Array) -> Array:
    """Where each run begins, and where the last ends: [2, 0, 1] gives [0, 2, 2, 3]."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def owners(counts: Array) -> Array:
    """The run of each item: [2, 0, 1] gives [0, 0, 2]."""
    return np.repeat(np.arange(len(counts)), counts)


def ranges(starts: Array, counts: Array) -> Array:
    """The items of these runs, end to end: starts [7, 3] with counts [2, 1] give [7, 8, 3]."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)


def numbers(counts: Array) -> pa.Array:
    """Each item's place in its run, from 1."""
    return pa.array(ranges(np.ones_like(counts), counts), pa.int32())


def lists(counts: Array, items: pa.Array | dict[str, pa.Array]) -> pa.Array:
    """A list for each run. Named columns become structs."""
    if isinstance(items, dict):
        items = pa.StructArray.from_arrays(list(items.values()), list(items))
    return pa.ListArray.from_arrays(pa.array(offsets_of(counts), pa.int32()), items)


def joined(counts: Array, items: pa.Array, separator: str) -> pa.Array:
    """A text for each run."""
    return pc.binary_join(lists(counts, items), separator)


def totals(counts: Array, values: Array) -> Array:
    """The sum of each run's values."""
    return np.diff(offsets_of(values)[offsets_of(counts)])


def substrings(text: str, starts: Array, ends: Array) -> pa.Array:
    """`text[start:end]` for each pair, without making any as a Python string."""
    data = np.frombuffer(f"{text}.".encode(), np.uint8)
    byte_of = np.flatnonzero(data & 0xC0 != 0x80)  # all but a code point's first byte begin with the bits 10
    firsts = byte_of[starts]
    sizes = byte_of[ends] - firsts
    offsets = pa.array(offsets_of(sizes), pa.int32()).buffers()[1]
    return pa.StringArray.from_buffers(len(sizes), offsets, pa.py_buffer(data[ranges(firsts, sizes)]))
