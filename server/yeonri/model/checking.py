"""Reading JSON into dataclasses, with an error that names the field at fault."""

import math
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin

_KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "a string"}


class FieldError(ValueError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field or 'it'} {problem}")


def typed(value: Any, kind: Any, field: str = "") -> Any:
    """`value` as a `kind`: a dataclass, list[T], dict[str, T], T | None, Any, or a plain type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any or (origin is UnionType and value is None):
        return value
    if origin is UnionType:
        return typed(value, arguments[0], field)
    if origin is list:
        if not isinstance(value, list):
            raise FieldError(field, "must be a list")
        return [typed(item, arguments[0], f"{field}[{at}]") for at, item in enumerate(value)]
    if kind in _KINDS:
        if not (type(value) in (int, float) and math.isfinite(value) if kind is float else type(value) is kind):
            raise FieldError(field, f"must be {_KINDS[kind]}")
        return kind(value)
    if not isinstance(value, dict):
        raise FieldError(field, "must be an object")
    prefix = f"{field}." if field else ""
    if not is_dataclass(kind):
        return {key: typed(item, arguments[1], prefix + key) for key, item in value.items()}
    known = {declared.name: declared for declared in fields(kind)}
    for name in value.keys() - known.keys():
        raise FieldError(prefix + name[:40], f"is not a field: choose from {', '.join(known)}")
    for name, declared in known.items():
        if name not in value and declared.default is declared.default_factory is MISSING:
            raise FieldError(prefix + name, "is missing")
    return kind(**{name: typed(item, known[name].type, prefix + name) for name, item in value.items()})  # type: ignore[operator]
