"""A few hundred mentions of a new entity type would be learnt by heart. Copies with other mentions teach its shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from yeonri.columns import Span
from yeonri.formats.corpora import Example

CROSSED_SHARE = 0.7


def with_other_mentions(
    examples: Iterable[Example], mentions: Mapping[str, Sequence[str]], seed: int
) -> Iterator[Example]:
    """Copies without trees, in which each entity of a type in `mentions` has another text.

    That is another mention, or the start of one and the end of another, as 도로 + 위생법. One word stays one word.
    """
    chance = Random(seed)
    alike: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for label, texts in mentions.items():
        for text in texts:
            alike[label, " " in text].append(text)

    def other(text: str, label: str) -> str:
        first, second = chance.choices(alike.get((label, " " in text)) or [text], k=2)
        if label not in mentions or chance.random() >= CROSSED_SHARE:
            return first
        start, end = first[: chance.randint(1, len(first) // 2 + 1)], second[chance.randint(0, len(second) // 2) :]
        return start.rstrip() + end

    for example in examples:
        if example.entities is None:
            continue
        text, entities, done = "", [], 0
        for start, end, label in example.entities:
            text += example.span.text[done:start]
            mention = other(example.span.text[start:end], label)
            entities.append((len(text), len(text) + len(mention), label))
            text, done = text + mention, end
        yield Example(example.line, example.name, Span(text + example.span.text[done:]), entities=entities)
