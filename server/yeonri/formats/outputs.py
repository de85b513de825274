"""What `yeonri parse` writes for each sentence."""

from collections.abc import Callable
from functools import partial

from yeonri.document import Sentence
from yeonri.formats import conllu, jsonl
from yeonri.formats.inputs import Item

Writer = Callable[[Item, Sentence, int], bytes]
"""From a sentence's origin, its parse and its number in the run to UTF-8."""


def writer(name: str, *, colour: bool) -> Writer:
    """The writer of any format but SVG, which cannot be written a sentence at a time."""
    writers: dict[str, Writer] = {"jsonl": _jsonl, "conllu": _conllu, "tree": partial(_tree, colour=colour)}
    return writers[name]


def _jsonl(item: Item, sentence: Sentence, number: int) -> bytes:
    return jsonl.line(sentence, item.source.opening)


def _conllu(item: Item, sentence: Sentence, number: int) -> bytes:
    source = item.source
    if source.block:
        return conllu.render_into(source.block, sentence, str(number)).encode()
    comments = [f"# source = {source.opening[:-1].decode()}}}"] if source.fields else []
    return conllu.render(sentence, str(number), comments).encode()


def _tree(item: Item, sentence: Sentence, number: int, *, colour: bool) -> bytes:
    from yeonri.formats import terminal

    return (terminal.render(sentence, colour=colour) + "\n\n").encode()
