"""Yeonri as a spaCy pipeline, so that displaCy, the matchers and `doc.ents` work on its results.

A spaCy entity is a run of whole tokens, while ours stop before a word's particle. So a word in which an entity begins
or ends becomes several tokens: the entity's part takes the word's place in the tree, and the others hang from it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from os import PathLike, fspath
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span, Token
from spacy.util import get_lang_class, minibatch
from spacy.vocab import Vocab

import yeonri
from yeonri.document import Document, Morpheme, Sentence, Word

PART_RELATIONS = {"J": ("case", "ADP"), "VCP": ("cop", "AUX")}

for _name in ("confidence", "agreed"):
    Token.set_extension(_name, default=None, force=True)
Doc.set_extension("parse_errors", default=(), force=True)


def load(model: str | PathLike[str] | None = None, **options: Any) -> Language:
    """A Korean `Language` whose one component is Yeonri. It takes the arguments of `yeonri.load`."""
    nlp = get_lang_class("ko").from_config({"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}})
    nlp.tokenizer = Tokenizer(nlp.vocab)  # the component replaces the tokens, so cutting at spaces is enough
    config = {name: fspath(v) if isinstance(v, PathLike) else v for name, v in {"model": model, **options}.items()}
    nlp.add_pipe("yeonri", config={"options": config})
    return nlp


class Component:
    """Replaces each `Doc` with a parsed one of the same text, so it goes first in a pipeline."""

    def __init__(self, vocab: Vocab, options: dict[str, Any]) -> None:
        self._vocab = vocab
        self._options = options
        self._parser = yeonri.load(**options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for old, document in zip(batch, self._parser.parse_many(doc.text for doc in batch), strict=True):
                new = to_doc(document, self._vocab)
                new.user_data = old.user_data | new.user_data
                new.cats = old.cats
                new._context = old._context  # what `nlp.pipe(as_tuples=True)` carries along
                yield new

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, (self._vocab, self._options)


@Language.factory(
    "yeonri",
    default_config={"options": {}},
    assigns=["token.head", "token.dep", "token.pos", "token.tag", "token.lemma", "doc.ents", "doc.sents"],
    retokenizes=True,
)
def make_component(nlp: Language, name: str, options: dict[str, Any]) -> Component:
    return Component(nlp.vocab, options)


@dataclass(slots=True)
class Draft:
    """A token in the making."""

    start: int
    end: int
    head: int = 0
    dep: str = "dep"
    pos: str = ""
    morphemes: tuple[Morpheme, ...] = ()
    word: Word | None = None
    """The word whose place in the tree it takes."""


def to_doc(document: Document | Sentence, vocab: Vocab) -> Doc:
    """A result from the library or a client as a spaCy `Doc`, whose `text` is the document's."""
    if isinstance(document, Sentence):
        document = Document(document.text, (Sentence(document.text, 0, document._columns, document._row),))
    text = document.text
    drafts: list[Draft] = []
    for sentence in document:
        _add_sentence(drafts, text, sentence)
    _add_gap(drafts, text, len(text))
    for place, draft in enumerate(drafts):
        if draft.head == place:
            draft.dep = "ROOT"

    trees = any(draft.word and draft.word.head is not None for draft in drafts)
    forms = [text[draft.start : draft.end] for draft in drafts]
    starts = [draft.start for draft in drafts]
    annotations: dict[str, Any] = {"pos": [draft.pos for draft in drafts]}
    if trees:
        annotations |= {"heads": [draft.head for draft in drafts], "deps": [draft.dep for draft in drafts]}
    else:
        firsts = {0, *(bisect_left(starts, sentence.start) for sentence in document.sentences[1:])}
        annotations["sent_starts"] = [place in firsts for place in range(len(drafts))]
    if any(draft.morphemes for draft in drafts):
        annotations["tags"] = ["+".join(m.tag for m in draft.morphemes) for draft in drafts]
        annotations["lemmas"] = ["+".join(m.form for m in p.morphemes) or f for p, f in zip(drafts, forms, strict=True)]
    spaces = [draft.end < after for draft, after in zip(drafts, [*starts, len(text)][1:], strict=True)]
    doc = Doc(vocab, forms, spaces, **annotations)

    doc.set_ents(
        [Span(doc, bisect_left(starts, e.start), bisect_left(starts, e.end), e.label) for e in document.entities]
    )
    for token, draft in zip(doc, drafts, strict=True):
        if draft.word and draft.word.head is not None:
            token._.confidence, token._.agreed = draft.word.confidence, draft.word.agreed
    doc._.parse_errors = tuple((each.start, each.end, each.error) for each in document if each.error)
    return doc


def _add_gap(drafts: list[Draft], text: str, until: int) -> None:
    """spaCy keeps one space after a token. Anything else between words needs a token of its own."""
    start = drafts[-1].end + (text[drafts[-1].end : until][:1] == " ") if drafts else 0
    if start < until:
        drafts.append(Draft(start, until, max(len(drafts) - 1, 0), pos="SPACE"))


def _add_sentence(drafts: list[Draft], text: str, sentence: Sentence) -> None:
    entities = sentence.entities
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    leading = not drafts
    places: list[int] = []
    for word in sentence.words:
        _add_gap(drafts, text, word.start)
        cuts = [word.start, *edges[bisect_right(edges, word.start) : bisect_left(edges, word.end)], word.end]
        named = [at for at, cut in enumerate(cuts[:-1]) if any(e.start <= cut < e.end for e in entities)]
        places.append(len(drafts) + (named[-1] if named else 0))
        drafts += [_draft(text, word, start, end, places[-1]) for start, end in pairwise(cuts)]
        drafts[places[-1]].word = word
    for word, place in zip(sentence.words, places, strict=True):
        draft = drafts[place]
        draft.head = places[word.head - 1] if word.head else place
        draft.dep = word.deprel or "dep"
        draft.pos = word.upos if word.upos and word.upos in PARTS_OF_SPEECH else ""
    if not places:  # a refused sentence stays as one token
        _add_gap(drafts, text, sentence.start)
        places.append(len(drafts))
        drafts.append(Draft(sentence.start, sentence.end, len(drafts), pos="X"))
    if leading and drafts[0].pos == "SPACE":
        drafts[0].head = places[0]


def _draft(text: str, word: Word, start: int, end: int, head: int) -> Draft:
    if (start, end) == (word.start, word.end):
        return Draft(start, end, morphemes=word.morphemes)
    # A morpheme that the entity's edge cuts in two belongs to neither part.
    inside = tuple(morpheme for morpheme in word.morphemes if start <= morpheme.start and morpheme.end <= end)
    first = next((morpheme.tag for morpheme in inside if morpheme.tag[0] != "S"), "")
    dep, pos = next((labels for tag, labels in PART_RELATIONS.items() if first.startswith(tag)), ("dep", "X"))
    if not re.search(r"\w", text[start:end]):
        dep, pos = "punct", "PUNCT"
    return Draft(start, end, head, dep, pos if word.upos else "", inside)
