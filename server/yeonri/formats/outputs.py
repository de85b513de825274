"""What `yeonri parse` writes for each sentence or record, in the formats that are written as they come."""

from collections.abc import Callable
from functools import partial

from yeonri.document import Document, Sentence
from yeonri.formats import conllu, jsonl
from yeonri.formats.arrow import Rows
from yeonri.formats.inputs import Item, Source

Writer = Callable[[Item, Sentence, int], bytes]
"""From a sentence's origin, its parse and its number in the run to UTF-8."""
Parsed = tuple[Source, Document]


def writer(name: str, *, colour: bool = False) -> Writer:
    writers: dict[str, Writer] = {"jsonl": _jsonl, "conllu": _conllu, "tree": partial(_tree, colour=colour)}
    return writers[name]


def rows(records: list[Parsed], kind: Rows, text_field: str) -> bytes:
    """JSON Lines whose rows are not sentences. Those of documents need no Arrow."""
    if kind == "documents":
        return b"".join(
            jsonl.row(
                {"sentences": [sentence.to_dict() for sentence in document.sentences]},
                document.text,
                jsonl.open_with({**source.fields, text_field: document.text}, ["sentences"]),
            )
            for source, document in records
        )
    from yeonri.formats.arrow.rows import rows_of

    parents, fields = rows_of([document for _, document in records], kind)
    openings = [jsonl.open_with(source.fields, fields) for source, _ in records]
    values = zip(*(column.to_pylist() for column in fields.values()), strict=True)
    return b"".join(
        jsonl.row(dict(zip(fields, row, strict=True)), records[parent][1].text, openings[parent])
        for parent, row in zip(parents.tolist(), values, strict=True)
    )


def written_from(name: str, data: bytes, item: Item, number: int) -> bool:
    """Whether what a writer gave is plainly about this very input. No means only that it takes a parse to tell."""
    if name == "jsonl":
        return data.startswith(jsonl.beginning(item.span, item.source.opening))
    text = data.decode(errors="replace")
    if block := item.source.block:
        return _kept_of(block, text.split("\n"))
    lines = [*_source_comment(item), f"# sent_id = {number}", f"# text = {conllu.clean(item.span.text)}"]
    return text.startswith("\n".join(lines) + "\n")


def _kept_of(given: conllu.Block, lines: list[str]) -> bool:
    """Whether these lines have all of a block that no parse replaces."""
    found = next(conllu.read_blocks(lines), None)
    if not found or len(found.rows) != len(given.rows) or any(len(row) <= conllu.MISC for row in found.rows):
        return False
    return set(given.comments) <= set(found.comments) and all(
        all(old[place] == new[place] for place in (conllu.ID, conllu.FORM, conllu.FEATS, conllu.DEPS))
        and set(old[conllu.MISC].split("|")) <= {"_", *new[conllu.MISC].split("|")}
        for old, new in zip(given.rows, found.rows, strict=True)
    )


def _jsonl(item: Item, sentence: Sentence, number: int) -> bytes:
    return jsonl.line(sentence, item.source.opening)


def _conllu(item: Item, sentence: Sentence, number: int) -> bytes:
    if item.source.block:
        return conllu.render_into(item.source.block, sentence, str(number)).encode()
    return conllu.render(sentence, str(number), _source_comment(item)).encode()


def _source_comment(item: Item) -> list[str]:
    return [f"# source = {item.source.opening[:-1].decode()}}}"] if item.source.fields else []


def _tree(item: Item, sentence: Sentence, number: int, *, colour: bool) -> bytes:
    from yeonri.formats import terminal

    return (terminal.render(sentence, colour=colour) + "\n\n").encode() if sentence.text else b""
