"""Arrow, pandas and Polars tables, and dicts. Only the text of a table that is not Arrow's goes through Arrow."""

import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from yeonri.errors import InputError
from yeonri.formats.arrow import ParseMany, Rows, find_column
from yeonri.formats.arrow.stream import Shape, parse_batches
from yeonri.model.ragged import Array

_surrogate = re.compile("[\ud800-\udfff]")


def parse_frame(parse_many: ParseMany, table: Any, column: str, rows: Rows) -> Any:
    shape = Shape(column, rows)
    if isinstance(table, pa.RecordBatchReader):
        return pa.RecordBatchReader.from_batches(shape.schema(table.schema), parse_batches(parse_many, table, shape))
    if isinstance(table, pa.Table):
        return parse_arrow(parse_many, table, shape)
    if isinstance(table, pa.RecordBatch):
        result = parse_arrow(parse_many, pa.table(table), shape)
        return pa.RecordBatch.from_arrays([values.combine_chunks() for values in result.columns], schema=result.schema)
    if _is(table, "pandas", "DataFrame"):
        return _pandas(parse_many, table, shape)
    if _is(table, "polars", "DataFrame"):
        return _polars(parse_many, table, shape)
    if _is(table, "datasets.formatting.formatting", "LazyBatch"):
        # Columns that nobody has read or changed are still in Arrow, with their types.
        columns = {name: table.pa_table[name] if name in table.keys_to_format else table[name] for name in table}
        return parse_arrow(parse_many, pa.table(columns), Shape(column, rows, numbered=False))
    if isinstance(table, Mapping):
        return _dict(parse_many, table, Shape(column, rows, numbered=False))
    raise TypeError(f"expected an Arrow, pandas or Polars table, or a dict of lists, not {type(table).__name__}")


def parse_arrow(parse_many: ParseMany, table: pa.Table, shape: Shape) -> pa.Table:
    schema = shape.schema(table.schema)
    return pa.Table.from_batches(list(parse_batches(parse_many, table.to_batches(), shape)), schema)


def _is(table: Any, module: str, name: str) -> bool:
    """Without importing a library that the caller has not."""
    return module in sys.modules and isinstance(table, getattr(sys.modules[module], name))


def _results(parse_many: ParseMany, texts: Any, shape: Shape) -> tuple[Array | None, pa.Table]:
    """The input row of each row, or None if they are the same, and the columns to add."""
    found = parse_arrow(parse_many, pa.table({shape.column: texts}), Shape(shape.column, shape.rows))
    parents = None if shape.rows == "documents" else found["row"].to_numpy() - 1
    return parents, found.select([field.name for field in shape.added()])


def _pandas(parse_many: ParseMany, frame: Any, shape: Shape) -> Any:
    """Each row keeps the index of the row that it came from."""
    import pandas as pd

    names = list(frame.columns)
    kept, texts = shape.carried(names), frame.iloc[:, find_column(names, shape.column)]
    if texts.dtype == object or getattr(texts.dtype, "storage", None) == "python":
        texts = _strings(texts.astype(object).where(texts.notna(), None), shape.column)
    parents, added = _results(parse_many, texts, shape)
    result = frame.iloc[slice(None) if parents is None else parents, list(kept)].set_axis(list(kept.values()), axis=1)
    return result.assign(**{name: pd.arrays.ArrowExtensionArray(added[name]) for name in added.column_names})


def _polars(parse_many: ParseMany, frame: Any, shape: Shape) -> Any:
    import polars as pl

    kept, texts = shape.carried(frame.columns), frame.to_series(find_column(frame.columns, shape.column))
    parents, added = _results(parse_many, texts.to_arrow(), shape)
    carried = [frame.to_series(place).alias(name) for place, name in kept.items()]
    return pl.DataFrame([*(c if parents is None else c.gather(parents) for c in carried), *pl.DataFrame(added)])


def _dict(parse_many: ParseMany, table: Mapping[str, Any], shape: Shape) -> dict[str, Any]:
    names = list(table)
    kept, texts = shape.carried(names), table[names[find_column(names, shape.column)]]
    if isinstance(texts, str):
        raise TypeError("expected a list for each column, not one row: give datasets.map batched=True")
    parents, added = _results(parse_many, _strings(texts, shape.column), shape)
    carried = {name: table[names[place]] for place, name in kept.items()}
    if parents is not None:
        carried = {
            name: values[parents] if isinstance(values, np.ndarray) else [values[row] for row in parents.tolist()]
            for name, values in carried.items()
        }
    return carried | added.to_pydict()


def _strings(values: Iterable[Any], column: str) -> pa.Array:
    """Python's objects as text. A review that a spreadsheet took for the number 10 is the text 10."""
    texts: list[str | bytes | None] = []
    for value in values:
        if isinstance(value, str):
            texts.append(_surrogate.sub("\ufffd", value))  # half an emoji cannot be written as UTF-8
        elif isinstance(value, list | tuple | dict | set | np.ndarray):
            raise InputError(f"the column {column!r} holds a {type(value).__name__}, not text")
        else:
            texts.append(value if isinstance(value, bytes) else None if value is None or value != value else str(value))
    return pa.array(texts, pa.large_binary())
