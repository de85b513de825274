"""A few hundred mentions of a new entity type would be learnt by heart. Copies with other mentions teach its shape."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from yeonri.columns import Span
from yeonri.formats.corpora import Example

SHARES = {"another": 0.2, "crossed": 0.3, "lengthened": 0.3, "counterexample": 0.2}
_stem = re.compile(r"(?<![가-힣])[가-힣]{2}(?=[가-힣])")  # the 행정 of 행정청은


def with_other_mentions(
    examples: Iterable[Example], mentions: Mapping[str, Sequence[str]], seed: int
) -> Iterator[Example]:
    """Copies without trees, in which each entity of a type in `mentions` has another text.

    That is another mention; the start of one and the end of another, as 도로 + 위생법; or the end of one after other
    words of the sentence, as 행정 + 위생법. One word stays one word. In a counterexample, which is not marked, such a
    word takes the place of the end, since a Korean name's end tells its kind: 도로 + 행정.
    """
    chance = Random(seed)
    alike: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for label, texts in mentions.items():
        for text in texts:
            alike[label, " " in text].append(text)

    def other(text: str, label: str, stems: list[str]) -> tuple[str, bool]:
        """The new text, and whether it is an entity."""
        if label not in mentions:
            return text, True
        first, second = chance.choices(alike.get((label, " " in text)) or [text], k=2)
        start, end = first[: chance.randint(1, len(first) // 2 + 1)], second[chance.randint(0, len(second) // 2) :]
        [kind] = chance.choices([*SHARES], [*SHARES.values()])
        if kind == "another":
            return first, True
        if kind == "crossed" or not stems:
            return start.rstrip() + end, True
        ordinary = "".join(chance.choices(stems, k=chance.randint(1, 2)))
        return (ordinary + end, True) if kind == "lengthened" else (start.rstrip() + ordinary, False)

    for example in examples:
        if example.entities is None:
            continue
        found = _stem.finditer(example.span.text)
        stems = [
            stem[0] for stem in found if not any(a < stem.end() and stem.start() < b for a, b, _ in example.entities)
        ]
        text, entities, done = "", [], 0
        for start, end, label in example.entities:
            text += example.span.text[done:start]
            mention, marked = other(example.span.text[start:end], label, stems)
            entities += [(len(text), len(text) + len(mention), label)] * marked
            text, done = text + mention, end
        yield Example(example.line, example.name, Span(text + example.span.text[done:]), entities=entities)
