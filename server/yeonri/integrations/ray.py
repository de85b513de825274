"""Parsing a column of a Ray dataset."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from ray.data import Dataset

from yeonri.formats.arrow import Rows, find_column
from yeonri.formats.arrow.stream import Shape, parse_batches
from yeonri.integrations.workers import for_workers
from yeonri.parser import Parser


def parse_dataset(
    dataset: Dataset, column: str, *, rows: Rows = "documents", parser: Parser | None = None, **settings: Any
) -> Dataset:
    """As `Parser.parse_table`, lazily, and without the column `row`. `settings` go to `map_batches`."""
    shape, worker = Shape(column, rows, numbered=False), for_workers(parser)
    if known := dataset.schema(fetch_if_missing=False):
        find_column(known.names, column)

    def parse(block: pa.Table) -> Iterator[pa.Table]:
        yield shape.schema(block.schema).empty_table()  # so that a block without results has their columns too
        yield from map(pa.table, parse_batches(worker.parse_many, block.to_batches(), shape))

    defaults: dict[str, Any] = {"batch_size": None, "num_cpus": worker.threads}
    return dataset.map_batches(parse, batch_format="pyarrow", **(defaults | settings))
