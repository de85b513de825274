"""Sentences as JSON objects, one a line."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

from yeonri.document import Sentence
from yeonri.document.records import record

KEYS = frozenset(("text", "start", "end", "words", "entities", "rounds", "converged", "error"))
# JSON allows these raw, but terminals obey them and some readers end a line at them.
_unsafe = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def line(sentence: Sentence, opening: bytes = b"") -> bytes:
    """The sentence's line, in UTF-8. `opening`, from `open_with`, puts other fields before its own."""
    data = orjson.dumps(record(sentence), option=orjson.OPT_APPEND_NEWLINE)
    if _unsafe.search(sentence.text):
        data = _escape(data)
    return opening + data[1:] if opening else data


def open_with(fields: Mapping[str, Any]) -> bytes:
    """The start of an object that holds these fields. One named like a key of ours gets the prefix `input_`."""
    renamed = {}
    for name, value in fields.items():
        if name in KEYS:
            while (name := f"input_{name}") in fields:
                pass
        renamed[name] = value
    return _escape(orjson.dumps(renamed))[:-1] + b"," if renamed else b""


def _escape(data: bytes) -> bytes:
    return _unsafe.sub(lambda match: f"\\u{ord(match[0]):04x}", data.decode()).encode()
