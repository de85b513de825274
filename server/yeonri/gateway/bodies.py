"""The JSON body of `POST /v1/parse`, and its answer in each format."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import orjson

from yeonri.document import Sentence, sentences_of
from yeonri.errors import InputError
from yeonri.formats import conllu, jsonl, svg
from yeonri.gateway.jobs import Piece, Request

LAYERS = ("trees", "entities", "morphemes")
FIELDS = ("text", "texts", "scheme", "decoder", "split", "layers", "format")
MAX_SVG_CHARACTERS = 20_000


class Order(NamedTuple):
    request: Request
    content_type: str
    join: Callable[[list[Any]], bytes]
    """Makes the answer from the rendered pieces."""


def read_body(data: bytes) -> Order:
    try:
        body = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"the body is not JSON in UTF-8: {error}") from None
    if not isinstance(body, dict) or ("text" in body) == ("texts" in body):
        raise InputError('the body must be a JSON object with either "text" or "texts"')
    if unknown := sorted(body.keys() - FIELDS):
        raise InputError(f"unknown field {unknown[0][:40]!r}: choose from {', '.join(FIELDS)}")
    many = "texts" in body
    texts = body["texts"] if many else [body["text"]]
    if not isinstance(texts, list) or set(map(type, texts)) - {str}:
        raise InputError('"texts" must be a list of strings' if many else '"text" must be a string')

    request = Request("documents", texts, sum(map(len, texts)), _render_json)
    request.scheme, request.decoder, request.split = (_name(body, field) for field in ("scheme", "decoder", "split"))
    if (layers := body.get("layers")) is not None:
        if not isinstance(layers, list) or not all(layer in LAYERS for layer in layers):
            raise InputError(f'"layers" must be a list drawn from {", ".join(LAYERS)}')
        request.trees, request.entities, request.morphemes = (layer in layers for layer in LAYERS)

    match _name(body, "format") or "json":
        case "json":
            return Order(request, "application/json", partial(_join_documents, len(texts)) if many else _join_sentences)
        case "conllu":
            request.render = partial(_render_conllu, many)
            return Order(request, "text/plain", b"".join)
        case "svg":
            if request.characters + len(texts) > MAX_SVG_CHARACTERS:
                raise InputError(f"one drawing holds under {MAX_SVG_CHARACTERS:,} characters: send less text")
            request.render, request.whole = _render_svg, True
            return Order(request, "image/svg+xml", lambda pieces: pieces[0] if pieces else _draw([]))
        case other:
            raise InputError(f"unknown format {other[:40]!r}: choose from json, conllu, svg")


def _name(body: dict[str, Any], field: str) -> str:
    value = body.get(field)
    if not isinstance(value, str | None):
        raise InputError(f'"{field}" must be a string')
    return value or ""


def _render_json(piece: Piece) -> list[tuple[int, bytes]]:
    lines = [jsonl.line(sentence)[:-1] for sentence in sentences_of(piece.spans, piece.columns)]
    return list(zip(piece.items, lines, strict=True))


def _document(sentences: list[bytes]) -> bytes:
    return b'{"sentences":[%b]}' % b",".join(sentences)


def _join_sentences(pieces: list[list[tuple[int, bytes]]]) -> bytes:
    return _document([sentence for piece in pieces for _, sentence in piece])


def _join_documents(count: int, pieces: list[list[tuple[int, bytes]]]) -> bytes:
    documents: list[list[bytes]] = [[] for _ in range(count)]
    for piece in pieces:
        for item, sentence in piece:
            documents[item].append(sentence)
    return b'{"documents":[%b]}' % b",".join(map(_document, documents))


def _render_conllu(many: bool, piece: Piece) -> bytes:
    blocks = []
    for item, sentence in zip(piece.items, sentences_of(piece.spans, piece.columns), strict=True):
        if sentence.error:  # CoNLL-U has no way to say so, and leaving the sentence out would hide it
            where = f"texts[{item}]" if many else "the text"
            raise InputError(f"{where}, at offset {sentence.start}: {sentence.error}. As JSON it would fail alone")
        blocks.append(conllu.render(sentence, f"{item}-{sentence.start}" if many else None))
    return "".join(blocks).encode()


def _render_svg(piece: Piece) -> bytes:
    return _draw(sentences_of(piece.spans, piece.columns))


def _draw(sentences: list[Sentence]) -> bytes:
    return "".join(svg.render_many(sentences)).encode()
