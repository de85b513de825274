"""Protobuf messages to requests, and results to protobuf messages.

Serialised messages merge when they are laid end to end. So each batch serialises its own piece of a reply, off the
event loop, and the label tables are serialised once.
"""

from collections.abc import Sequence
from typing import Any

from google.protobuf.message import DecodeError

from yeonri.errors import InputError
from yeonri.gateway.jobs import Piece, Request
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


def request_of(message: pb.ParseRequest) -> Request:
    documents, sentences, words = message.documents, message.sentences, message.words
    if bool(documents) + bool(sentences) + bool(words) > 1:
        raise InputError("a request holds documents, sentences or words, and only one of them")
    if words:
        request = Request("words", _Words(words), sum(len(" ".join(item.forms)) for item in words), render)
    else:
        texts = (documents or sentences)[:]
        request = Request("documents" if documents else "sentences", texts, sum(map(len, texts)), render)
    request.overrides = {name: value for name, _, _ in CHOICES if (value := getattr(message, name))}
    request.overrides |= {name: getattr(message, name) for name in LAYER_NAMES if message.HasField(name)}
    return request


class _Words(Sequence[Any]):
    """Ready-made sentences, left in their message until a batch takes them."""

    def __init__(self, items: Sequence[pb.Words]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        forms, spaces = self._items[index].forms[:], self._items[index].space_after[:]
        if spaces and len(spaces) != len(forms):
            raise InputError(f"words[{index}] has {len(forms):,} forms but {len(spaces):,} values of space_after")
        return forms, spaces or [True] * len(forms)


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
    return b"".join([pb.ParseResponse(id=request_id).SerializeToString() if request_id else b"", labels, *pieces])


def error_reply(request_id: str, code: int, message: str) -> bytes:
    return pb.ParseResponse(id=request_id, error=pb.Error(code=code, message=message)).SerializeToString()
