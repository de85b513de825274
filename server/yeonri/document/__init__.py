"""The results that users hold, with their phrases, predicates, drawing and glossary. Standard library only."""

from yeonri.document.results import (
    Document,
    Entity,
    Morpheme,
    Phrase,
    Predicate,
    Sentence,
    Word,
    handed_over,
    sentences_of,
)

__all__ = ["Document", "Entity", "Morpheme", "Phrase", "Predicate", "Sentence", "Word", "handed_over", "sentences_of"]
