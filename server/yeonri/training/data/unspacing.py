"""People leave out spaces, and corpora rarely do. Copies without them teach a model to find entities all the same."""

import random
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress

from yeonri.columns import Span
from yeonri.formats.corpora import Example


def with_unspaced(examples: Iterable[Example], share: float) -> Iterator[Example]:
    """The examples, and for a share of those with entity labels a copy without some or all of its spaces."""
    chance = random.Random(0)
    for example in examples:
        yield example
        if example.entities is not None and chance.random() < share:
            staying = chance.choice((0, 0, 0.5))
            kept = [character != " " or chance.random() < staying for character in example.span.text]
            before = list(accumulate(kept, initial=0))
            entities = [(before[start], before[end], label) for start, end, label in example.entities]
            span = Span("".join(compress(example.span.text, kept)))
            yield Example(example.line, example.name, span, entities=entities)  # its words, and so its tree, are gone
