"""CoNLL-U: the one reader that parsing, training and `yeonri.read` share, and the writer."""

from yeonri.formats.conllu.fields import DEPREL, DEPS, FEATS, FORM, HEAD, ID, LEMMA, MISC, UPOS, XPOS
from yeonri.formats.conllu.reading import Block, Entry, read_blocks, read_entry, span_of
from yeonri.formats.conllu.writing import clean, render, render_into

__all__ = [
    "DEPREL",
    "DEPS",
    "FEATS",
    "FORM",
    "HEAD",
    "ID",
    "LEMMA",
    "MISC",
    "UPOS",
    "XPOS",
    "Block",
    "Entry",
    "clean",
    "read_blocks",
    "read_entry",
    "render",
    "render_into",
    "span_of",
]
