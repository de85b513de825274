"""Protobuf messages to requests, and results to protobuf messages.

Serialised messages merge when they are laid end to end. So each batch serialises its own piece of a reply, off the
event loop, and the label tables are serialised once.
"""

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from yeonri.errors import InputError
from yeonri.gateway.jobs import KINDS, Piece, Request
from yeonri.layers import COLUMNS, LAYER_NAMES
from yeonri.options import CHOICES
from yeonri.pipeline import Pipeline
from yeonri.v1 import parser_pb2 as pb

MAX_ID_CHARACTERS = 1024


def read_message(data: bytes) -> pb.ParseRequest:
    try:
        message = pb.ParseRequest.FromString(data)
    except DecodeError:
        raise InputError("the message is not a ParseRequest, or its text is not UTF-8") from None
    if len(message.id) > MAX_ID_CHARACTERS:
        raise InputError(f"the id has {len(message.id):,} characters, over the limit of {MAX_ID_CHARACTERS:,}")
    return message


def request_of(message: pb.ParseRequest, data: bytes) -> Request:
    """`message` is `data` decoded, which can take ten times the memory. So it is the bytes that wait in the queue."""
    kinds = [kind for kind in KINDS if getattr(message, kind)]
    if len(kinds) > 1:
        raise InputError("a request holds documents, sentences or words, and only one of them")
    kind = kinds[0] if kinds else "sentences"
    items = getattr(message, kind)
    # Hangul takes three bytes, and a form's own two stand for the space after it.
    characters = len(data) // 3 if kind == "words" else sum(map(len, items))
    characters = max(characters, len(data) // 4)  # bytes that are not text wait too
    overrides = {name: value for name, _, _ in CHOICES if (value := getattr(message, name))}
    overrides |= {name: getattr(message, name) for name in LAYER_NAMES if message.HasField(name)}
    return Request(kind, _items(data, kind), len(items), characters, render, overrides)


def _items(data: bytes, kind: str) -> Iterator[Any]:
    items = getattr(pb.ParseRequest.FromString(data), kind)
    if kind != "words":
        yield from items
        return
    for index, item in enumerate(items):
        forms, spaces = item.forms[:], item.space_after[:]
        if spaces and len(spaces) != len(forms):
            raise InputError(f"words[{index}] has {len(forms):,} forms but {len(spaces):,} values of space_after")
        yield forms, spaces or [True] * len(forms)


def label_tables(pipeline: Pipeline) -> dict[str | None, bytes]:
    """For each scheme, the part of a reply that never changes."""
    return {
        scheme.name: pb.ParseResponse(
            scheme=scheme.name,
            relation_names=scheme.relations,
            upos_names=scheme.upos,
            entity_names=pipeline.entity_names,
        ).SerializeToString()
        for scheme in pipeline.model.manifest.schemes
    }


def render(piece: Piece) -> bytes:
    columns = piece.columns
    return pb.ParseResponse(
        errors={piece.first + row: error for row, error in columns.errors.items()},
        sentence_items=piece.items,
        sentence_starts=[span.start for span in piece.spans],
        sentence_ends=[span.start + len(span.text) for span in piece.spans],
        **{name: values for name in COLUMNS if (values := getattr(columns, name))},
    ).SerializeToString()


def reply(request_id: str, labels: bytes, pieces: list[bytes]) -> bytes:
    """It empties `pieces`, so that a large reply is held once."""
    data = b"".join([pb.ParseResponse(id=request_id).SerializeToString() if request_id else b"", labels, *pieces])
    pieces.clear()
    return data


def error_reply(request_id: str, code: int, message: str) -> bytes:
    return pb.ParseResponse(id=request_id, error=pb.Error(code=code, message=message)).SerializeToString()
