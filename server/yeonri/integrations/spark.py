"""Parsing a column of a Spark data frame."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from yeonri.formats.arrow import Rows
from yeonri.formats.arrow.stream import Shape, parse_batches
from yeonri.integrations.workers import for_workers
from yeonri.parser import Parser


def parse_dataframe(
    frame: DataFrame, column: str, *, rows: Rows = "documents", parser: Parser | None = None
) -> DataFrame:
    """As `Parser.parse_table`, lazily, and without the column `row`."""
    shape, given = Shape(column, rows, numbered=False), frame.schema
    kept = ((name, given[place]) for place, name in shape.carried(given.names).items())
    carried = [StructField(name, field.dataType, field.nullable, field.metadata) for name, field in kept]
    worker = for_workers(parser)

    def parse(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return parse_batches(worker.parse_many, batches, shape)

    return frame.mapInArrow(parse, StructType([*carried, *from_arrow_schema(pa.schema(shape.added()))]))
