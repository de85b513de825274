"""Parsed records, from inputs of any format, to one table."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

import pyarrow as pa

from yeonri.cli.parse.files import InputFile
from yeonri.cli.parse.reading import Reader
from yeonri.cli.parse.settings import Target
from yeonri.document import Document
from yeonri.errors import InputError
from yeonri.formats.arrow import find_column
from yeonri.formats.arrow.stream import Shape, parse_batches
from yeonri.formats.fields import FieldTypes
from yeonri.formats.inputs import Source
from yeonri.formats.outputs import Parsed
from yeonri.formats.tables import FLAT_FORMATS, TABLE_FORMATS, write_table

CHUNK_CHARACTERS = 100_000
"""Results are turned into columns in chunks of about this much text, since each call of Arrow has a fixed cost."""


class Layout:
    """The columns that the inputs have between them. A table needs them before its first row."""

    def __init__(self, files: list[InputFile], reader: Reader, text_field: str) -> None:
        self._fields = FieldTypes()
        schemas = []
        for file in files:
            if file.kind.format not in TABLE_FORMATS:
                for fields in reader.fields(file):
                    self._fields.see({"file": file.name, **fields} if files[1:] else fields)
            elif (schema := reader.schema(file)) is not None:
                schemas.append(schema)
        self.has_tables = bool(schemas)
        self._given_name = text_field
        self.column = schemas[0].names[find_column(schemas[0].names, text_field)] if schemas else text_field
        """The one that holds the texts."""
        if len(files) == len(schemas) == 1:
            self.schema = schemas[0]
            return
        schemas = [pa.schema(self._renamed(schema)) for schema in schemas]
        if not schemas or any(file.kind.format not in TABLE_FORMATS for file in files):
            others = [field for field in self._fields.schema() if field.name != self.column]
            schemas.append(pa.schema([*others, (self.column, pa.string())]))
        self.schema = _unified([pa.schema([("file", pa.null())] * (len(files) > 1)), *schemas])

    def batch(self, sources: list[Source]) -> pa.RecordBatch:
        """The input's rows, for records that follow each other in one batch of a table, or else for any others."""
        if sources[0].row:
            batch, first = sources[0].row
            batch = batch[first : first + len(sources)]
            if batch.schema == self.schema:
                return batch
            columns = dict(zip((field.name for field in self._renamed(batch.schema)), batch.columns, strict=True))
        else:
            columns = self._fields.columns([source.fields for source in sources])
            columns[self.column] = pa.array([source.text for source in sources], pa.string())
        if "file" not in columns:
            columns["file"] = pa.array([source.name for source in sources], pa.string())
        try:
            arrays = [columns.get(field.name, pa.nulls(len(sources))).cast(field.type) for field in self.schema]
        except pa.ArrowException as error:
            raise _unlike(error) from None
        return pa.RecordBatch.from_arrays(arrays, schema=self.schema)

    def _renamed(self, schema: pa.Schema) -> list[pa.Field]:
        """Files may differ in the letter case of the text's column, and lack each other's columns."""
        text = find_column(schema.names, self._given_name)
        return [(f.with_name(self.column) if at == text else f).with_nullable(True) for at, f in enumerate(schema)]


def tabulate(records: Iterator[list[Parsed]], layout: Layout, target: Target, stream: Any) -> None:
    name = target.kind.format or ""
    shape = Shape(layout.column, target.rows, flat=name in FLAT_FORMATS, numbered=layout.has_tables)
    chunks = _chunks(chain.from_iterable(records), by_file=shape.has_row)
    first = next(chunks, [])
    schema = shape.schema(layout.schema)
    for scheme in {sentence.scheme for _, document in first for sentence in document.sentences}:
        schema = schema.with_metadata({**(schema.metadata or {}), b"yeonri.scheme": scheme})
    # The number of a row is its number in its own file.
    runs = groupby(filter(None, chain([first], chunks)), lambda chunk: shape.has_row and chunk[0][0].name)
    batches = chain.from_iterable(_results(run, layout, shape) for _, run in runs)
    write_table(stream, name, schema, batches)


def _results(chunks: Iterable[list[Parsed]], layout: Layout, shape: Shape) -> Iterator[pa.RecordBatch]:
    ready: deque[Document] = deque()

    def inputs() -> Iterator[pa.RecordBatch]:
        for chunk in chunks:
            ready.extend(document for _, document in chunk)
            yield layout.batch([source for source, _ in chunk])

    return parse_batches(lambda texts: (ready.popleft() for _ in texts), inputs(), shape)


def _chunks(records: Iterable[Parsed], *, by_file: bool) -> Iterator[list[Parsed]]:
    """Runs of records that `Layout.batch` can take."""
    chunk: list[Parsed] = []
    size, origin = 0, None
    for record in records:
        source = record[0]
        previous, origin = origin, (source.row and id(source.row[0]), by_file and source.name)
        if chunk and (origin != previous or size > CHUNK_CHARACTERS):
            yield chunk
            chunk, size = [], 0
        chunk.append(record)
        size += len(source.text) + 20
    if chunk:
        yield chunk


def _unified(schemas: list[pa.Schema]) -> pa.Schema:
    try:
        schema = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise _unlike(error) from None
    return pa.schema([f.with_type(pa.string()) if pa.types.is_null(f.type) else f for f in schema])


def _unlike(error: Exception) -> InputError:
    return InputError(
        f"the inputs' columns do not fit in one table ({error}): write to a folder, with a shard for each"
    )
