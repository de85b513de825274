"""The fields of JSON records as Arrow columns. Records may differ, so all are seen before the types are chosen."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
import pyarrow as pa

MOST_KEYS = 200
"""An object with more is a mapping rather than a record, and is kept as JSON text."""

Shape = Any
"""None before any value, a name in `_TYPES`, a list of one shape, or a dict of shapes."""
_TYPES = {"bool": pa.bool_(), "int": pa.int64(), "long": pa.int64(), "float": pa.float64(), "str": pa.string()}
_WIDER = {frozenset(("int", "long")): "long", frozenset(("int", "float")): "float"}  # a float would round a long


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**63 else digits


_json = json.JSONDecoder(parse_int=_integer)


class FieldTypes:
    """A field whose values have no one type becomes text, which is JSON for all but strings."""

    def __init__(self) -> None:
        self._shapes: dict[str, Shape] = {}

    def see(self, fields: Mapping[str, Any]) -> None:
        for name, value in _plain(fields).items():
            self._shapes[name] = _widened(self._shapes.get(name), value)

    def schema(self) -> pa.Schema:
        return pa.schema([(name, _arrow_type(shape)) for name, shape in self._shapes.items()])

    def columns(self, records: Sequence[Mapping[str, Any]]) -> dict[str, pa.Array]:
        plain = [_plain(fields) for fields in records]
        return {
            name: pa.array([_fitted(shape, fields.get(name)) for fields in plain], _arrow_type(shape))
            for name, shape in self._shapes.items()
        }


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With numbers in place of their spellings."""
    return _json.decode(orjson.dumps(fields).decode())


def _widened(shape: Shape, value: Any) -> Shape:
    if value is None or shape == "str":
        return shape
    if isinstance(value, list):
        if not isinstance(shape, list | None):
            return "str"
        inner = shape[0] if shape else None
        for item in value:
            inner = _widened(inner, item)
        return [inner]
    if isinstance(value, dict):
        if not isinstance(shape, dict | None):
            return "str"
        shape = {} if shape is None else shape
        for name, item in value.items():
            shape[name] = _widened(shape.get(name), item)
        return shape if len(shape) <= MOST_KEYS else "str"
    name = "long" if type(value) is int and abs(value) > 2**53 else type(value).__name__
    if shape is None or shape == name:
        return name
    return _WIDER.get(frozenset((shape, name)), "str") if isinstance(shape, str) else "str"


def _arrow_type(shape: Shape) -> pa.DataType:
    if isinstance(shape, list):
        return pa.list_(_arrow_type(shape[0]))
    if isinstance(shape, dict):  # Parquet has no struct without fields
        return pa.struct([(name, _arrow_type(inner)) for name, inner in shape.items()]) if shape else pa.string()
    return _TYPES[shape or "str"]


def _fitted(shape: Shape, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(shape, list):
        return [_fitted(shape[0], item) for item in value]
    if isinstance(shape, dict) and shape:
        return {name: _fitted(shape[name], item) for name, item in value.items()}
    if shape in ("str", {}) and not isinstance(value, str):
        return orjson.dumps(value).decode()
    return value
