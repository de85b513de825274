"""What the splitter asks the reader. No dictionary or setting has a say, so every caller finds the same sentences."""

from typing import NamedTuple

from yeonri.columns import Span

_MARKS = {"SF", "SP", "SS", "SE", "SO", "SW"}


class Tagged(NamedTuple):
    form: str
    tag: str
    start: int
    end: int


def morphemes_of(text: str) -> list[Tagged]:
    """The morphemes of a normalised text, without its marks, laughter and emoji."""
    # Edited prose raises no doubt, so a client that only splits it never pays for these imports.
    from yeonri.morphology.reader import ReaderAnalyser
    from yeonri.segmentation.words import tokenize

    tokenized = tokenize([Span(text)], split_punctuation=False)
    found = ReaderAnalyser().analyse(tokenized)
    columns = (column.tolist() for column in (found.forms, found.tags, *tokenized.raw(found.starts, found.ends)))
    return [Tagged(*morpheme) for morpheme in zip(*columns, strict=True) if morpheme[1] not in _MARKS]
