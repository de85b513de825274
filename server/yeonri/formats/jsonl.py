"""JSON Lines: reading records, and writing results, one object a line."""

import base64
import json
import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

import orjson

from yeonri.columns import Span
from yeonri.document import Sentence
from yeonri.document.records import record
from yeonri.errors import InputError

KEYS = frozenset(("text", "start", "end", "words", "entities", "rounds", "converged", "error"))
# JSON allows these raw, but terminals obey them and some readers end a line at them.
_unsafe = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_half_pair = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_json = json.JSONDecoder(parse_int=orjson.Fragment, parse_float=orjson.Fragment)  # numbers stay as they are written


class NoField(InputError):
    """A record lacks the field that should hold its text."""


def decode(text: str) -> Any:
    """A JSON value that can be written again as it was."""
    if "\\ud" in text or "\\uD" in text:  # half an emoji, left by a length limit, cannot be written as UTF-8
        text = _half_pair.sub(lambda match: match[1] or r"\ufffd", text)
    try:
        value = _json.decode(text)
        orjson.dumps([value])
    except (RecursionError, orjson.JSONEncodeError):
        raise InputError("the record is nested too deeply") from None
    return value


def text_and_fields(value: Any, text_field: str) -> tuple[str, dict[str, Any]]:
    """A record's text, which is blank if it is null, and its other fields."""
    if not isinstance(value, dict):
        raise InputError("expected a JSON object")
    if text_field not in value:
        names = ", ".join(repr(name[:40]) for name in list(value)[:30]) or "none"
        raise NoField(f"no field {text_field!r}: choose one with --text-field (this record has {names})")
    text = value.pop(text_field)
    if not isinstance(text, str | None):
        raise InputError(f"the field {text_field!r} is not a string")
    return text or "", value


def line(sentence: Sentence, opening: bytes = b"") -> bytes:
    """The sentence's line, in UTF-8. `opening`, from `open_with`, puts other fields before its own."""
    return row(record(sentence), sentence.text, opening)


def row(values: Mapping[str, Any], text: str, opening: bytes = b"") -> bytes:
    """The line of any results that were found in a text."""
    data = orjson.dumps(values, option=orjson.OPT_APPEND_NEWLINE)
    if _unsafe.search(text):
        data = _escape(data)
    return opening + data[1:] if opening else data


def beginning(span: Span, opening: bytes) -> bytes:
    """As much of a sentence's `line` as is known before it is parsed."""
    known = {"text": span.text, "start": span.start, "end": span.start + len(span.text)}
    return row(known, span.text, opening).removesuffix(b"}\n") + b","


def open_with(fields: Mapping[str, Any], keys: Collection[str] = KEYS) -> bytes:
    """The start of an object that holds these fields. One named like one of our `keys` gets the prefix `input_`."""
    renamed = {}
    for name, value in fields.items():
        if name in keys:
            while (name := f"input_{name}") in fields:
                pass
        renamed[name] = value
    return _escape(orjson.dumps(renamed, _plain))[:-1] + b"," if renamed else b""


def _plain(value: object) -> object:
    """What a table can hold and JSON cannot."""
    if isinstance(value, Decimal):
        return orjson.Fragment(str(value))
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _escape(data: bytes) -> bytes:
    return _unsafe.sub(lambda match: f"\\u{ord(match[0]):04x}", data.decode()).encode()
