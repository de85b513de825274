"""Columns of any type as ones that a spreadsheet's cell can hold."""

import json
from typing import Any

import pyarrow as pa
from pyarrow import types

_PLAIN = (types.is_boolean, types.is_integer, types.is_floating, types.is_decimal, types.is_date, types.is_time)


def plain(values: pa.Array) -> pa.Array:
    """Numbers, truth values and times as they are, lists and structs as JSON, and anything else as a string."""
    if types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if types.is_timestamp(values.type) or any(test(values.type) for test in _PLAIN):
        return values
    if values.type in (pa.null(), pa.string(), pa.large_string(), pa.string_view()):
        return values.cast(pa.string())
    return pa.array([None if value is None else _text(value) for value in values.to_pylist()], pa.string())


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_text)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
