"""Reading and writing Parquet, a few megabytes at a time and on the caller's thread."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from yeonri.errors import InputError
from yeonri.formats.arrow import find_column
from yeonri.formats.arrow.stream import bytes_in
from yeonri.formats.tables import OpenTable

READ_BYTES, READ_ROWS = 1 << 20, 2_000
GROUP_BYTES = 16 << 20
"""A row group's size in memory."""


@contextmanager
def read(stream: IO[bytes], column: str) -> Iterator[OpenTable]:
    with _damage_named():
        # By default Arrow loads whole row groups, which can be gigabytes.
        file = pq.ParquetFile(stream, buffer_size=READ_BYTES, pre_buffer=False, page_checksum_verification=True)
        schema, metadata = file.schema_arrow, file.metadata
    find_column(schema.names, column)
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    rows = min(READ_BYTES * metadata.num_rows // (size + 1) + 1, READ_ROWS)
    yield OpenTable(schema, _batches(file, rows), metadata.num_rows)


def _batches(file: pq.ParquetFile, rows: int) -> Iterator[pa.RecordBatch]:
    with _damage_named():
        for group in range(file.num_row_groups):  # a reader of all of them holds on to what it has read
            yield from file.iter_batches(rows, [group], use_threads=False)


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"not a Parquet file, or a damaged one: {str(error).strip().splitlines()[0]}") from error


def write(stream: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with pq.ParquetWriter(stream, schema, compression="zstd", write_page_checksum=True) as writer:
        group: list[pa.RecordBatch] = []
        size = 0
        for batch in batches:
            group.append(batch)
            size += bytes_in(batch)
            if size >= GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))
