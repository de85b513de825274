"""The JSON body of `POST /v1/parse`, and its answer in each format."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from yeonri.document import Sentence, sentences_of
from yeonri.errors import InputError
from yeonri.formats import conllu, jsonl, svg
from yeonri.gateway.jobs import Piece, Request
from yeonri.layers import LAYER_NAMES
from yeonri.options import CHOICES

DERIVED_LAYERS = ("predicates", "noun_phrases")
"""Attributes of a `Sentence` that JSON can carry too. They are worked out from `DERIVED_FROM`."""
DERIVED_FROM = ("trees", "morphemes")
FIELDS = ("text", "texts", *(choice.name for choice in CHOICES), "layers", "format", "skip_refused")
MAX_SVG_CHARACTERS = 20_000


class Answer(NamedTuple):
    chunks: list[bytes]
    """The body. A large one is never joined, which would double it."""
    content_type: str
    headers: Mapping[str, str] = {}


class Order(NamedTuple):
    request: Request
    join: Callable[[list[Any]], Answer]
    """Makes the answer from the rendered pieces."""


def description(model: dict[str, Any]) -> dict[str, Any]:
    """What `Gateway.describe` says, with what HTTP adds."""
    return model | {
        **{f"{name}s": values for name, values, _ in CHOICES if values},
        "derived_layers": DERIVED_LAYERS if set(DERIVED_FROM) <= set(model["layers"]) else (),
        "limits": model["limits"] | {"drawing_characters": MAX_SVG_CHARACTERS},
    }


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
    if not isinstance(skip_refused := body.get("skip_refused"), bool | None):
        raise InputError('"skip_refused" must be true or false')

    switches, derived = _layers(body.get("layers"))
    overrides = {choice.name: _name(body, choice.name) for choice in CHOICES} | switches
    request = Request("documents", texts, len(texts), sum(map(len, texts)), partial(_render_json, derived), overrides)
    match _name(body, "format") or "json":
        case "json":
            request.weigh = lambda piece: sum(len(data) for _, data in piece)
            return Order(request, partial(_join_json, len(texts) if many else None))
        case "conllu":
            request.render = partial(_render_conllu, many, bool(skip_refused))
            request.weigh = lambda piece: len(piece[0])
            return Order(request, _join_conllu)
        case "svg":
            if request.characters + len(texts) - 1 > MAX_SVG_CHARACTERS:
                raise InputError(f"one drawing holds at most {MAX_SVG_CHARACTERS:,} characters: send less text")
            request.render, request.whole = _render_svg, True
            return Order(request, lambda pieces: Answer(pieces or [_draw([])], "image/svg+xml"))
        case other:
            raise InputError(f"unknown format {other[:40]!r}: choose from json, conllu, svg")


def _name(body: dict[str, Any], field: str) -> str:
    value = body.get(field)
    if not isinstance(value, str | None):
        raise InputError(f'"{field}" must be a string')
    return value or ""


def _layers(names: object) -> tuple[dict[str, Any], list[str]]:
    """Each layer's switch, and the derived layers that were named."""
    if names is None:
        return {}, []
    known = LAYER_NAMES + DERIVED_LAYERS
    if not isinstance(names, list) or not all(name in known for name in names):
        raise InputError(f'"layers" must be a list drawn from {", ".join(known)}')
    derived = [name for name in DERIVED_LAYERS if name in names]
    wanted = {*names, *(DERIVED_FROM if derived else ())}
    return {name: name in wanted for name in LAYER_NAMES}, derived


def _render_json(derived: list[str], piece: Piece) -> list[tuple[int, bytes]]:
    """Each item that has sentences here, and those sentences with commas between them."""

    def line(sentence: Sentence) -> bytes:
        found = {name: [each.to_dict() for each in getattr(sentence, name)] for name in derived}
        return jsonl.line(sentence, jsonl.open_with(found) if found else b"")[:-1]

    lines = zip(piece.items, map(line, sentences_of(piece.spans, piece.columns)), strict=True)
    return [(item, b",".join(data for _, data in group)) for item, group in groupby(lines, itemgetter(0))]


def _join_json(count: int | None, pieces: list[list[tuple[int, bytes]]]) -> Answer:
    """`count` is the number of `texts`, or None for one `text`."""
    opening, closing = b'{"sentences":[', b"]}"
    if count == 0:
        return Answer([b'{"documents":[]}'], "application/json")
    between = closing + b"," + opening
    chunks, current, empty = [opening if count is None else b'{"documents":[' + opening], 0, True
    for piece in pieces:
        for item, sentences in piece:
            chunks += [between * (item - current) or (b"" if empty else b","), sentences]
            current, empty = item, False
    chunks.append(closing if count is None else between * (count - 1 - current) + closing + closing)
    return Answer(chunks, "application/json")


def _render_conllu(many: bool, skip_refused: bool, piece: Piece) -> tuple[bytes, int]:
    """The blocks, and how many sentences were left out."""
    blocks = []
    for item, sentence in zip(piece.items, sentences_of(piece.spans, piece.columns), strict=True):
        if not sentence.error:
            blocks.append(conllu.render(sentence, f"{item}-{sentence.start}" if many else None))
        elif not skip_refused:  # CoNLL-U has no way to say so, and leaving the sentence out unasked would hide it
            where = f"texts[{item}]" if many else "the text"
            advice = 'Send "skip_refused": true to get the other sentences'
            raise InputError(f"{where}, at offset {sentence.start}: {sentence.error}. {advice}")
    return "".join(blocks).encode(), len(piece.spans) - len(blocks)


def _join_conllu(pieces: list[tuple[bytes, int]]) -> Answer:
    headers = {"Yeonri-Refused": str(sum(refused for _, refused in pieces))}
    return Answer([blocks for blocks, _ in pieces], "text/plain", headers)


def _render_svg(piece: Piece) -> bytes:
    return _draw(sentences_of(piece.spans, piece.columns))


def _draw(sentences: list[Sentence]) -> bytes:
    return "".join(svg.render_many(sentences)).encode()
