"""People leave out spaces, and corpora rarely do. Copies without them teach a model to read such text all the same."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise

from yeonri.columns import Span
from yeonri.formats.corpora import EntitySpan, Example

JOINED_PAIRS = 0.35
"""The share of a sentence's joinable pairs that a copy joins."""
SHORT_WORD = 2
"""The most syllables of what people join: bound nouns, auxiliaries and the first nouns of compounds."""


def with_unspaced(examples: Iterable[Example], share: float) -> Iterator[Example]:
    """The examples, and for a share of those with entity labels a copy without some or all of its spaces."""
    chance = random.Random(0)
    for example in examples:
        yield example
        if example.entities is not None and chance.random() < share:
            staying = chance.choice((0, 0, 0.5))
            kept = [character != " " or chance.random() < staying for character in example.span.text]
            span = Span("".join(compress(example.span.text, kept)))
            entities = _moved(example.entities, list(accumulate(kept, initial=0)))
            yield Example(example.line, example.name, span, entities=entities)  # its words, and so its tree, are gone


def with_joined(examples: Iterable[Example], share: float) -> Iterator[Example]:
    """The examples, a share of them with a few words joined to their neighbours, as in 할수 있다 or 먹고싶다.

    These are the missing spaces that remain when spacing has been repaired.
    """
    chance = random.Random(1)
    for example in examples:
        if example.heads and chance.random() < share:
            for word in reversed(_joinable(example)):
                if chance.random() < JOINED_PAIRS:
                    example = joined(example, word)
        yield example


def _joinable(example: Example) -> list[int]:
    """The words, counted from 1, that have a space and an arc between them and the next, where either is short."""
    text, heads = example.span.text, example.heads or ()
    return [
        word
        for word, ((start, end), (next_start, next_end)) in enumerate(pairwise(example.span.words or ()), 1)
        if (heads[word - 1] == word + 1 or heads[word] == word)
        and min(end - start, next_end - next_start - 1) <= SHORT_WORD  # the second may have a particle too
        and text[end:next_start] == " "
        and (text[end - 1] + text[next_start]).isalnum()
    ]


def joined(example: Example, word: int) -> Example:
    """Make one word of `word` and the next. It has the arc and tag of whichever was the other's head.

    Joining word 1 of 할 수 있다, whose heads are [2, 3, 0], gives 할수 있다 with [2, 0].
    """
    text, words, heads = example.span.text, list(example.span.words or ()), example.heads or ()
    space = words[word - 1][1]
    dependent = word if heads[word - 1] == word + 1 else word + 1
    kept = [other != dependent for other in range(1, len(heads) + 1)]
    before = [at - (at > space) for at in range(len(text) + 1)]
    words[word - 1 : word + 1] = [(words[word - 1][0], words[word][1])]
    return example._replace(
        span=Span(text[:space] + text[space + 1 :], 0, [(before[start], before[end]) for start, end in words]),
        heads=[head - (head > word) for head in compress(heads, kept)],
        relations=example.relations and list(compress(example.relations, kept)),
        upos=example.upos and list(compress(example.upos, kept)),
        entities=example.entities and _moved(example.entities, before),
    )


def _moved(entities: Sequence[EntitySpan], before: Sequence[int]) -> list[EntitySpan]:
    return [(before[start], before[end], label) for start, end, label in entities]
